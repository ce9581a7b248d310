/* LLVM constructs thousands of options before main. With that code in one place, the process starts
   with a few page faults, where it would take one for every library. */
SECTIONS {
  .text.startup : { *(.text.startup .text.startup.* .text._ZN4llvm2cl* .text._ZNK4llvm2cl*) }
} INSERT BEFORE .text;
