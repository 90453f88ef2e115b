; Intrinsics that no opcode stands for. The counts are those of llc 22.
; RUN: %ircost cost --strict --cpu neoverse-n1 --function rounding --format json %s \
; RUN:   | %json 'f["rounding"]["insns"] == 4'
; RUN: %ircost cost --strict --cpu sifive-u74 --function rounding --format json %s \
; RUN:   | %json 'f["rounding"]["insns"] == 7'
; RUN: %ircost cost --strict --cpu bpf-v3 --function hidden --format json %s \
; RUN:   | %json 'f["hidden"]["insns"] == f["hidden_not"]["insns"] == 3'
declare i32 @llvm.get.rounding()
declare i64 @llvm.bpf.passthrough.i64.i64(i32, i64)

define i32 @rounding() nounwind {
  %mode = call i32 @llvm.get.rounding()
  ret i32 %mode
}

define i64 @hidden(i64 %a) nounwind {
  %same = call i64 @llvm.bpf.passthrough.i64.i64(i32 0, i64 %a)
  %r = add i64 %same, 5
  ret i64 %r
}

define i64 @hidden_not(i64 %a) nounwind {
  %r = add i64 %a, 5
  ret i64 %r
}
