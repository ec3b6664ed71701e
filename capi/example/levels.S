/* Puts the demo level in ROM, as a game's build would. */
    .section .rodata
    .global demo_pvx, demo_pvx_end, demo_vwr, demo_vwr_end
demo_pvx:
    .incbin "demo.pvx"
demo_pvx_end:
demo_vwr:
    .incbin "demo.vwr"
demo_vwr_end:
#ifdef __linux__
    .section .note.GNU-stack, "", %progbits
#endif
