// One line on a terminal that says what a long compilation is doing. Nothing shows in the first
// second, or if standard error is not a terminal.
#pragma once

// Any thread may call this. `total` is 0 if the step has no count.
void show_progress(const char *step, int done, int total);
void clear_progress(void);

// Since the first call of this or of show_progress.
double elapsed_milliseconds(void);
