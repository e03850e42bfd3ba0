; The program that `tickweave demo` runs. It needs no ROM.
; From the top: a logo with a colour for each line, a woven plasma under eight sprites, a scroller on raster bars.

screen = $0400
big_font = $3800            ; the font at twice the size, made at the start
colour_ram = $d800
border = $d020
background = $d021
raster = $d012

source = $02
target = $04
message_at = $06
frame = $08
scroll = $09
right_half = $0a
wave = $0b
scratch = $0c
rows = $10                  ; the plasma's value for each row
logo_colours = $20          ; a colour for each line of the logo
bar_colours = $50           ; and for each line of the bars

WEAVE_ROW = 8
WEAVE_ROWS = 10
SCROLLER = screen + 22 * 40
BAR_LINES = 80

* = $0801
        .word @end, 1       ; 1 SYS2061
        .byte $9e, "2061", 0
@end:   .word 0

start:  sei
        cld
        ldx #$ff
        txs
        lda #$35            ; RAM in place of the ROMs
        sta $01
        lda #$2f
        sta $00
        lda #$7f
        sta $dc0d
        bit $dc0d
        jsr draw_screen
        jsr make_big_font
        jsr rewind_message
        ldx #$2e
@vic:   lda vic_registers,x
        sta $d000,x
        dex
        bpl @vic
        lda #0
        sta frame
        sta scroll
        sta right_half
        sta wave
        lda #<logo_interrupt
        sta $fffe
        lda #>logo_interrupt
        sta $ffff
        jsr animate
        cli

; The plasma takes whatever time the interrupts leave.
plasma: inc wave
.for row, WEAVE_ROWS
        lda wave
        asl
        adc #row * 13
        tax
        lda waves,x
        sta rows + row
.end
        ldx #39
@column:
        lda wave
        clc
        adc times_7,x
        tay
        lda waves,y
        sta scratch
        lda times_3,x
        sbc wave
        sbc wave
        tay
        lda waves,y
        adc scratch
        sta scratch
.for row, WEAVE_ROWS
        lda scratch
        adc rows + row
        tay
        lda plasma_colours,y
        sta colour_ram + (WEAVE_ROW + row) * 40,x
.end
        dex
        bmi @done
        jmp @column
@done:  jmp plasma

; Both interrupts count cycles. A line has 63, and the first of each text row leaves only 20 to the processor.
logo_interrupt:
        pha
        lda #$03            ; 38 columns, moved right to centre the logo
        sta $d016
        lda #$1c            ; the small font
        sta $d018
        lda #50
        jsr wait_for_line
.for row, 5
        lda logo_colours + row * 8
        sta background
        bit $00
  .for i, 5
        nop
  .end
  .for line, 7
        lda logo_colours + row * 8 + line + 1
        sta background
        jsr wait_52
        nop
        nop
  .end
.end
        lda #0
        sta background
        lda #<bars_interrupt
        sta $fffe
        lda #>bars_interrupt
        sta $ffff
        lda #200
        sta raster
        asl $d019
        pla
        rti

bars_interrupt:
        pha
        txa
        pha
        tya
        pha
        lda scroll
        sta $d016
        lda #$1e            ; the big font
        sta $d018
        lda #202
        jsr wait_for_line
.for row, 6
        lda bar_colours + row * 8
        sta border
        sta background
        bit $00
        bit $00
        bit $00
  .for line, 7
        lda bar_colours + row * 8 + line + 1
        sta border
        sta background
        jsr wait_52
  .end
.end
.for line, BAR_LINES - 48   ; the lower border has no text rows
        lda bar_colours + 48 + line
        sta border
        sta background
        jsr wait_52
.end
        nop
        lda #0
        sta border
        sta background
        jsr animate
        lda #<logo_interrupt
        sta $fffe
        lda #>logo_interrupt
        sta $ffff
        lda #48
        sta raster
        asl $d019
        pla
        tay
        pla
        tax
        pla
        rti

; Returns near the end of line A.
wait_for_line:
        cmp raster
        bne wait_for_line
        nop
        bit $00

; Takes 52 cycles, with the call.
wait_52:
.for i, 20
        nop
.end
        rts

animate:
        inc frame
        jsr move_scroller
        jsr move_bars
        jsr move_sprites
        lda frame
        lsr
        and #63
        tax
.for line, 40
        lda gradient + line,x
        sta logo_colours + line
.end
        rts

move_bars:
        lda #0
.for line, BAR_LINES
        sta bar_colours + line
.end
.for bar, 4
        lda frame
        asl
        clc
        adc #bar * 34
        tay
        ldx bar_path,y
  .for line, 14
        lda bars + bar * 14 + line
        sta bar_colours + line,x
  .end
.end
        rts

move_sprites:
        lda #0
        sta target
        lda frame
        sta source
        asl
        adc frame
        sta source + 1
        ldx #14
@next:  ldy source
        lda sprite_path_x,y
        asl
        sta $d000,x
        rol target
        ldy source + 1
        lda sprite_path_y,y
        sta $d001,x
        lda source
        adc #14
        sta source
        lda source + 1
        adc #37
        sta source + 1
        dex
        dex
        bpl @next
        lda target
        sta $d010
        rts

move_scroller:
        lda scroll
        sec
        sbc #2
        and #7
        sta scroll
        bcc @shift
        rts
@shift:
.for column, 38
        lda SCROLLER + column + 1
        sta SCROLLER + column
        lda SCROLLER + column + 41
        sta SCROLLER + column + 40
.end
        ldy #0
        lda (message_at),y  ; a big letter is four characters: two down on the left, then two on the right
        sec
        sbc #' '
        asl
        asl
        ora right_half
        sta SCROLLER + 38
        ora #1
        sta SCROLLER + 78
        lda right_half
        eor #2
        sta right_half
        bne @done
        inc message_at
        bne @check
        inc message_at + 1
@check: lda (message_at),y
        beq rewind_message
@done:  rts

rewind_message:
        lda #<message
        sta message_at
        lda #>message
        sta message_at + 1
        rts

draw_screen:
        ldx #0
@clear: lda #0
.for page, 4
        sta screen + page * 256,x
.end
        sta colour_ram,x
        lda #1
.for page, 3
        sta colour_ram + 240 + page * 256,x
.end
        inx
        bne @clear
        ldx #39
@column:
.for row, 5
        lda logo + row * 40,x
        sta screen + row * 40,x
.end
        lda subtitle,x
        sta screen + 6 * 40,x
        lda #15
        sta colour_ram + 6 * 40,x
        txa
        and #1
        ora #WEAVE
.for row, WEAVE_ROWS
        sta screen + (WEAVE_ROW + row) * 40,x
        eor #1
.end
        dex
        bpl @column
        lda #ball / 64
.for sprite, 8
        sta screen + $3f8 + sprite
.end
        rts

make_big_font:
        lda #<(font + ' ' * 8)
        sta source
        lda #>(font + ' ' * 8)
        sta source + 1
        lda #<big_font
        sta target
        lda #>big_font
        sta target + 1
@letter:
.for line, 8
        ldy #line
        lda (source),y
        tax
  .for half, 2
        lda doubled + half * 256,x
        ldy #half * 16 + line * 2
        sta (target),y
        iny
        sta (target),y
  .end
.end
        clc
        lda source
        adc #8
        sta source
        bcc @target
        inc source + 1
@target:
        clc
        lda target
        adc #32
        sta target
        bcc @next
        inc target + 1
        lda target + 1
        cmp #>big_font + 8
        bne @next
        rts
@next:  jmp @letter

vic_registers:
.for i, 17
        .byte 0             ; the sprites' positions
.end
        .byte $1b, 48, 0, 0, $ff, $07, 0, $1c, $0f, $01, 0, $ff, 0, 0, 0
        .byte 0, 0, 0, 0, 0, 0, 1
        .byte 10, 8, 7, 13, 5, 3, 14, 4

subtitle:
        .byte "    FOUR CHIPS, FOUR SERIAL THREADS     "

; The logo is a black stencil over the background: _ is solid, o a hole, and a to d are holes with a corner cut off.
logo:
        .byte "__ooo_o_aoo_o_o_o___o_aoo_aob_o_o_aoo___"
        .byte "___o__o_o___oad_o___o_o___o_o_o_o_o_____"
        .byte "___o__o_o___oo__o_o_o_oo__ooo_o_o_oo____"
        .byte "___o__o_o___ocb_oaobo_o___o_o_oad_o_____"
        .byte "___o__o_coo_o_o_cd_cd_coo_o_o_od__coo___"

message:
        .byte "TICKWEAVE!   THIS C64 IS PLAIN JAVA: EACH CHIP IS A LOOP THAT WAITS FOR THE NEXT CYCLE. "
        .byte "ITS BYTECODE WAS REWRITTEN INTO CONTINUATIONS A MOMENT AGO, AND NOW RUNS INSIDE RUST, "
        .byte "AT 4 MILLION SWITCHES A SECOND.          ", 0

bars:   .byte 6, 6, 4, 6, 14, 4, 14, 14, 4, 14, 6, 4, 6, 6
        .byte 9, 11, 11, 5, 11, 5, 5, 5, 5, 11, 5, 11, 11, 9
        .byte 6, 6, 4, 6, 4, 4, 10, 10, 4, 4, 6, 4, 6, 6
        .byte 9, 2, 9, 2, 8, 8, 10, 10, 8, 8, 2, 9, 2, 9

gradient:
.for i, 2
        .byte 4, 14, 4, 14, 14, 14, 3, 14, 3, 3, 3, 13, 3, 13, 13, 1, 13, 1, 1, 1, 1, 7, 1, 7, 7, 7
        .byte 15, 7, 15, 15, 10, 15
        .byte 10, 10, 10, 8, 10, 8, 8, 8, 8, 10, 8, 10, 10, 10, 4, 10, 4, 4, 4, 4, 4, 6, 4, 6, 6, 6, 6, 4, 6, 4, 4, 4
.end

times_3:
.for i, 40
        .byte i * 3
.end
times_7:
.for i, 40
        .byte i * 7 & 255
.end

* = * + 255 & $ff00
waves:
.for i, 256
        .byte 40 + sine(i, 256, 40)
.end
bar_path:
.for i, 256
        .byte 33 + sine(i, 256, 33)
.end
sprite_path_x:              ; in steps of two pixels
.for i, 256
        .byte 85 + sine(i, 256, 66)
.end
sprite_path_y:              ; clear of the lines whose cycles are counted
.for i, 256
        .byte 143 + sine(i, 256, 32)
.end
plasma_colours:
.for i, 2
        .byte 11, 11, 11, 11, 11, 11, 11, 11, 6, 6, 6, 6, 6, 6, 6, 6
        .byte 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6
        .byte 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4
        .byte 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14
        .byte 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3
        .byte 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14, 14
        .byte 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4
        .byte 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6
.end
doubled:                    ; each bit of a byte's upper half twice, then the same for its lower half
.for i, 256
        .byte (i / 16 & 1) * 3 + (i / 16 & 2) * 6 + (i / 16 & 4) * 12 + (i / 16 & 8) * 24
.end
.for i, 256
        .byte (i & 1) * 3 + (i & 2) * 6 + (i & 4) * 12 + (i & 8) * 24
.end

; The characters are at their ASCII codes, and only those in use are drawn.
font = $3000
* = font + '!' * 8
.picture
        ..##....
        ..##....
        ..##....
        ..##....
        ..##....
        ........
        ..##....
        ........
.end
* = font + ',' * 8
.picture
        ........ ........ ........
        ........ ........ ........
        ........ ........ ........
        ........ .#####.. ........
        ..##.... ........ ........
        ..##.... ........ ..##....
        .##..... ........ ..##....
        ........ ........ ........
.end
* = font + '4' * 8
.picture
        ##..##.. #######. .#####..
        ##..##.. ##...... ##......
        ##..##.. ######.. ######..
        ##..##.. .....##. ##...##.
        .######. .....##. ##...##.
        ....##.. .....##. ##...##.
        ....##.. ######.. .#####..
        ........ ........ ........
.end
* = font + ':' * 8
.picture
        ........
        ..##....
        ..##....
        ........
        ..##....
        ..##....
        ........
        ........
.end
* = font + 'A' * 8
.picture
        .######. ######.. .######. ######.. .######. .######. .######. ##...##. .######.
        ##...##. ##...##. ##...... ##...##. ##...... ##...... ##...... ##...##. ...##...
        ##...##. ##...##. ##...... ##...##. ##...... ##...... ##...... ##...##. ...##...
        #######. ######.. ##...... ##...##. #####... #####... ##..###. #######. ...##...
        ##...##. ##...##. ##...... ##...##. ##...... ##...... ##...##. ##...##. ...##...
        ##...##. ##...##. ##...... ##...##. ##...... ##...... ##...##. ##...##. ...##...
        ##...##. #######. .######. ######.. .######. ##...... .######. ##...##. .######.
        ........ ........ ........ ........ ........ ........ ........ ........ ........
.end
.picture
        ...####. ##...##. ##...... ######.. ######.. .#####.. ######.. .#####.. ######..
        .....##. ##...##. ##...... ##.#.##. ##...##. ##...##. ##...##. ##...##. ##...##.
        .....##. ##..##.. ##...... ##.#.##. ##...##. ##...##. ##...##. ##...##. ##...##.
        .....##. #####... ##...... ##.#.##. ##...##. ##...##. ######.. ##...##. ######..
        .....##. ##..##.. ##...... ##...##. ##...##. ##...##. ##...... ##.#.##. ##...##.
        ##...##. ##...##. ##...... ##...##. ##...##. ##...##. ##...... ##..##.. ##...##.
        .#####.. ##...##. .######. ##...##. ##...##. .#####.. ##...... .###.##. ##...##.
        ........ ........ ........ ........ ........ ........ ........ ........ ........
.end
.picture
        .######. #######. ##...##. ##...##. ##...##. ##...##. ##...##. #######.
        ##...... ..##.... ##...##. ##...##. ##...##. ##...##. ##...##. ....##..
        ##...... ..##.... ##...##. ##...##. ##...##. .##.##.. ##...##. ...##...
        .#####.. ..##.... ##...##. ##...##. ##.#.##. ..###... .######. ..##....
        .....##. ..##.... ##...##. ##..##.. ##.#.##. .##.##.. .....##. .##.....
        .....##. ..##.... ##...##. ##.##... ##.#.##. ##...##. .....##. ##......
        ######.. ..##.... .######. ####.... .######. ##...##. ######.. #######.
        ........ ........ ........ ........ ........ ........ ........ ........
.end
* = font + '_' * 8
.picture
        ########
        ########
        ########
        ########
        ########
        ########
        ########
        ########
.end
* = font + 'a' * 8
.picture
        #######. .####### ........ ........
        ######.. ..###### #....... .......#
        #####... ...##### ##...... ......##
        ####.... ....#### ###..... .....###
        ###..... .....### ####.... ....####
        ##...... ......## #####... ...#####
        #....... .......# ######.. ..######
        ........ ........ #######. .#######
.end
WEAVE = 'p'
* = font + 'p' * 8
.picture
        ........ .#####..
        ######## .######.
        ######## .#####..
        ######## .######.
        ######## .#####..
        ######## .######.
        #.#.#.#. .#####..
        ........ .######.
.end

* = $3400
ball:                       ; 1 is black, 2 the sprite's own colour, 3 white
.picture
        000011110000
        000111111000
        001122221100
        011232222110
        012323222210
        013332222210
        122333222221
        123332222211
        122333222221
        122232222211
        122222222221
        122222222211
        122222222121
        122222222211
        122222222121
        012222221210
        012222212110
        011212121110
        001121211100
        000111111000
        000011110000
.end
