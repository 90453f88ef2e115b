; A later body takes the address, so llc gives the first an endbr64 before its ret.
; REQUIRES: llvm-22
; RUN: %llvm_bin/llvm-as %s -o %t.bc
; RUN: for filter in . '^taken$'; do \
; RUN:   %ircost cost --cpu znver3 --function $filter --format json %t.bc \
; RUN:     | %json 'report["modules"][0]["functions"][0]["bytes"] == 5' || exit 1; done
target triple = "x86_64-unknown-linux-gnu"
define internal void @taken() nounwind {
  ret void
}
define ptr @taker() nounwind {
  ret ptr @taken
}
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"cf-protection-branch", i32 1}
