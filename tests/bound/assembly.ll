; Assembly that writes the program counter or waits has no bound, however it is spelled.
; REQUIRES: llvm-22
; RUN: %ircost cost %s --cpu cortex-m4 --worst --format json | %json \
; RUN:   '[name for name in f if "worst_cycles" in f[name]] == ["reads_pc"]'

target triple = "thumbv7em-none-eabi"

define void @moves(i32 %a) {
  call void asm sideeffect "mov pc, $0", "r,~{r1}"(i32 %a)
  ret void
}

define void @loads(i32 %a) {
  call void asm sideeffect "ldr pc, [$0]", "r,~{r1}"(i32 %a)
  ret void
}

define void @by_table(i32 %a) {
  call void asm sideeffect "tbb [$0, $0]", "r,~{r1}"(i32 %a)
  ret void
}

define void @waits(i32 %a) {
  call void asm sideeffect "wfi.w", "r,~{r1}"(i32 %a)
  ret void
}

define void @reads_pc(i32 %a) {
  call void asm sideeffect "mov r1, pc", "r,~{r1}"(i32 %a)
  ret void
}
