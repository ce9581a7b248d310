// What the code that driver/entry_data.c writes calls, in this order: to get the arguments of an
// entry function from --input, to time it for --bench, and to put its results in --output.
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/program/formats.h"
#include "runtime/program/program.h"
#include "runtime/replace_file.h"

typedef enum { FORM_LITERAL, FORM_NPY, FORM_MTX, FORM_TNS } Form;

typedef struct {
  const char **at;
  int64_t count;
} Words;

static struct {
  const char *name;
  Words inputs, outputs;
  int64_t first_output; // the number of the result that goes to the first
  bool benchmarks;
  int64_t wanted_calls, calls, *times, started;
  void (*on_failure)(void); // a back trace is of use only during the call
  // The input or result at hand.
  Request request;
  NpyFile npy;
  Array array;
} call;

static Form form_of(const char *text) {
  static const char *const suffixes[] = {
      [FORM_NPY] = ".npy", [FORM_MTX] = ".mtx", [FORM_TNS] = ".tns"};
  const char *dot = strrchr(text, '.');
  for (Form form = FORM_NPY; dot && form <= FORM_TNS; form++)
    if (!strcasecmp(dot, suffixes[form]))
      return form;
  return !strncmp(text, "/dev/", strlen("/dev/")) ? FORM_NPY : FORM_LITERAL; // a pipe
}

// ---- Options

enum {
  FEWEST_CALLS = 3,
  MOST_CALLS = 10000,
  MOST_WANTED_CALLS = 100000000,
  BENCH_NANOSECONDS = 500000000
};

// What follows `-NAME` or `--NAME` in the word, or NULL if it is another option.
static const char *after_name(const char *word, const char *name) {
  size_t dashes = strspn(word, "-"), end = dashes + strlen(name);
  return dashes && !strncmp(word + dashes, name, strlen(name)) && strchr("=", word[end])
             ? word + end
             : NULL;
}

static void parse_bench(const char *rest) {
  char *end = "";
  call.benchmarks = true;
  call.wanted_calls = *rest ? strtoll(rest + 1, &end, 10) : 0;
  if (*rest && (*end || call.wanted_calls < 1 || call.wanted_calls > MOST_WANTED_CALLS))
    mlirc_failf("--bench", "expected from 1 to %d calls, but found '%s'", MOST_WANTED_CALLS,
                rest + 1);
}

static void parse_options(const char *const *words, const char *signature) {
  size_t room = 0;
  while (words[room++]) {
  }
  call.inputs.at = mlirc_allocate(room * sizeof *words, 0, call.name);
  call.outputs.at = mlirc_allocate(room * sizeof *words, 0, call.name);
  for (const char *rest; *words; words++) {
    Words *list = (rest = after_name(*words, "input"))    ? &call.inputs
                  : (rest = after_name(*words, "output")) ? &call.outputs
                                                          : NULL;
    if (list && !*rest && !words[1]) {
      mlirc_failf(*words, "expected a value after this");
    } else if (list) {
      list->at[list->count++] = *rest ? rest + 1 : *++words;
    } else if ((rest = after_name(*words, "bench"))) {
      parse_bench(rest);
    } else if (after_name(*words, "help") || after_name(*words, "h")) {
      printf("usage: %s [--input DATA]... [--output FILE]... [--bench[=CALLS]]\n"
             "Calls %s%s. DATA is a .npy, .mtx or .tns file, or a literal such as 3.5 or "
             "2x2xf32=1,2,3,4.\n",
             program_invocation_short_name, call.name, signature);
      exit(0);
    } else {
      mlirc_failf(*words, "expected --input, --output, --bench or --help");
    }
  }
}

// If the results are `optional`, they are the function's memref arguments.
EXPORT void mlirc_begin_call(const char *where, const char *name, const char *signature,
                             int64_t arguments, int64_t results, int64_t optional) {
  call.name = name;
  call.on_failure = mlirc_on_failure;
  mlirc_on_failure = NULL;
  parse_options(mlirc_program.arguments, signature);
  if (call.inputs.count != arguments)
    mlirc_failf(where, "expected %" PRId64 " --input for '%s' %s, but found %" PRId64, arguments,
                name, signature, call.inputs.count);
  int64_t outputs = call.outputs.count;
  if (outputs > results || (outputs && outputs < results && !optional))
    mlirc_failf(where, "expected %" PRId64 " --output for '%s' %s, but found %" PRId64, results,
                name, signature, outputs);
  call.first_output = optional ? results - outputs : 0;
  for (int64_t i = 0; i < outputs; i++)
    if (form_of(call.outputs.at[i]) == FORM_LITERAL && strcmp(call.outputs.at[i], "-") != 0)
      mlirc_failf("--output", "expected a .npy, .mtx or .tns file, or -, but found '%s'",
                  call.outputs.at[i]);
}

// ---- Arguments

void mlirc_require_type(const Request *request, const ArrayType *found, bool acceptable) {
  const ArrayType *wanted = &request->type;
  acceptable &= found->rank == wanted->rank;
  for (int dim = 0; acceptable && dim < found->rank; dim++)
    acceptable = wanted->sizes[dim] == ANY_SIZE || wanted->sizes[dim] == found->sizes[dim];
  if (!acceptable)
    mlirc_failf(form_of(request->source) == FORM_LITERAL ? "--input" : request->source,
                "%s expects %s, but found %s", request->role, mlirc_type_text(wanted).text,
                mlirc_type_text(found).text);
}

EXPORT void mlirc_open_input(int64_t number, const char *type) {
  static char role[256];
  snprintf(role, sizeof role, "argument %" PRId64 " of '%.200s'", number + 1, call.name);
  call.request = (Request){.source = call.inputs.at[number], .role = role};
  mlirc_parse_type(type, &call.request.type);
  Form form = form_of(call.request.source);
  call.npy = form == FORM_NPY ? mlirc_open_npy(&call.request) : (NpyFile){0};
  call.array = form == FORM_NPY       ? (Array){.type = call.npy.type}
               : form == FORM_LITERAL ? mlirc_read_literal(&call.request)
                                      : mlirc_read_entries(&call.request);
}

EXPORT int64_t mlirc_input_size(int64_t dim) { return call.array.type.sizes[dim]; }

EXPORT void mlirc_take_elements(char *to) {
  const Array *array = &call.array;
  if (call.npy.file)
    mlirc_read_npy(&call.request, &call.npy, to);
  else if (array->is_sparse)
    mlirc_spread_entries(array, to);
  else
    memcpy(to, array->values,
           (size_t)(mlirc_element_count(&array->type) * array->type.element.size));
  mlirc_free_array(array);
}

EXPORT int64_t mlirc_count_entries(void) {
  Array given = call.array;
  if (call.npy.file)
    mlirc_read_npy(&call.request, &call.npy, given.values = mlirc_allocate_elements(&given.type));
  if (!given.is_sparse) {
    call.array = mlirc_entries_of(&given);
    mlirc_free_array(&given);
  }
  return call.array.count;
}

EXPORT void mlirc_take_entries(int64_t *coordinates, char *values) {
  const Array *array = &call.array;
  if (array->count) {
    memcpy(coordinates, array->coordinates,
           (size_t)(array->count * array->type.rank) * sizeof *coordinates);
    memcpy(values, array->values, (size_t)(array->count * array->type.element.size));
  }
  mlirc_free_array(array);
}

// ---- The call

EXPORT void mlirc_start_timer(void) {
  if (!call.times)
    call.times = mlirc_allocate(sizeof *call.times * (uint64_t)(call.wanted_calls + MOST_CALLS), 0,
                                "--bench");
  mlirc_on_failure = call.on_failure;
  call.started = nanoTime();
}

EXPORT void mlirc_stop_timer(void) {
  call.times[call.calls++] = nanoTime() - call.started;
  mlirc_on_failure = NULL;
}

static int compare_times(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void print_time(const char *label, double time) {
  static const char *const units[] = {"ns", "us", "ms", "s"};
  int unit = 0;
  for (; time >= 1000 && unit < 3; unit++)
    time /= 1000;
  printf("%s %.4g %s, ", label, time, units[unit]);
}

EXPORT int64_t mlirc_call_again(void) {
  static int64_t spent;
  spent += call.times[call.calls - 1];
  if (!call.benchmarks)
    return false;
  if (call.wanted_calls
          ? call.calls < call.wanted_calls
          : call.calls < FEWEST_CALLS || (call.calls < MOST_CALLS && spent < BENCH_NANOSECONDS))
    return true;
  qsort(call.times, (size_t)call.calls, sizeof *call.times, compare_times);
  print_time("best", (double)call.times[0]);
  int64_t lower = call.times[(call.calls - 1) / 2], upper = call.times[call.calls / 2];
  print_time("median", (double)(lower + upper) / 2);
  printf("%" PRId64 " call%s\n", call.calls, call.calls == 1 ? "" : "s");
  return false;
}

// ---- Results

// Only those of the first call count.
EXPORT int64_t mlirc_wants_result(int64_t number) {
  return call.calls == 1 && number >= call.first_output;
}

EXPORT void mlirc_open_result(const char *type, const int64_t *sizes, int64_t is_sparse) {
  call.array = (Array){.is_sparse = is_sparse};
  mlirc_parse_type(type, &call.array.type);
  memcpy(call.array.type.sizes, sizes, (size_t)call.array.type.rank * sizeof *sizes);
}

EXPORT void mlirc_give_entry(const int64_t *coordinates, const void *value) {
  mlirc_add_entry(&call.array, coordinates, value);
}

static void write_file(const char *path, const Array *array) {
  static ArrayWriter *const writers[] = {
      [FORM_NPY] = mlirc_write_npy, [FORM_MTX] = mlirc_write_mtx, [FORM_TNS] = mlirc_write_tns};
  Form form = form_of(path);
  Array converted = {.type = array->type};
  if (form != FORM_NPY && (!array->type.rank || (form == FORM_MTX && array->type.rank > 2)))
    mlirc_failf(path, "this kind of file cannot hold the result, which is %s; a .npy file can",
                mlirc_type_text(&array->type).text);
  if (form == FORM_NPY && array->is_sparse) {
    mlirc_spread_entries(array, converted.values = mlirc_allocate_elements(&array->type));
    array = &converted;
  } else if (form != FORM_NPY && !array->is_sparse) {
    converted = mlirc_entries_of(array);
    array = &converted;
  }
  if (!mlirc_replace_file(path, false, writers[form], array))
    mlirc_failf(path, "cannot write the file: %s", strerror(errno));
  mlirc_free_array(&converted);
}

// `elements` are those of a dense result.
EXPORT void mlirc_close_result(int64_t number, char *elements) {
  if (!mlirc_wants_result(number))
    return;
  Array array = call.array;
  array.values = array.is_sparse ? array.values : elements;
  const char *path = call.outputs.count ? call.outputs.at[number - call.first_output] : "-";
  if (strcmp(path, "-") != 0)
    write_file(path, &array);
  else if (!array.type.rank && array.type.element.kind == KIND_FLOAT)
    mlirc_print_result(mlirc_load_number(&array.type.element, elements).parts[0]);
  else
    mlirc_write_literal(stdout, &array);
  mlirc_free_array(&call.array);
}
