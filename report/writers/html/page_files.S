// The files of page/, each as a string.

.macro text name, files:vararg
  .globl \name
  .hidden \name
\name:
  .irp file, \files
  .incbin "report/writers/html/page/\file"
  .endr
  .byte 0
.endm

.section .rodata
text html_page, page.html
text html_style, page.css
text html_script, basics.js, tables.js, bars.js, plots.js, stacks.js, \
  report.js, time.js, memory.js, page.js

.section .note.GNU-stack, "", %progbits
