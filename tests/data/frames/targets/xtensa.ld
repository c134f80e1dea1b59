/* A literal must lie before the code that loads it. */
ENTRY(_start)
SECTIONS {
  . = 0x400000 + SIZEOF_HEADERS;
  .text : { *(.literal .literal.* .rodata.literal) *(.text .text.*) }
  .rodata : { *(.rodata .rodata.*) }
  . += 0x1000;
  .data : { *(.data) }
  .bss : { *(.bss) }
}
