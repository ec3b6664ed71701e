/* Puts the levels in ROM, as a game's build would. `run` makes them. */
    .macro file name, path
    .global \name, \name\()_end
\name:
    .incbin "\path"
\name\()_end:
    .endm

    .section .rodata
    file demo_pvx, demo.pvx
    file demo_vwr, demo.vwr
    file chapel_pvx, chapel.pvx
#ifdef __linux__
    .section .note.GNU-stack, "", %progbits
#endif
