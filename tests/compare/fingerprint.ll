; Functions with one fingerprint are taken not to have grown. llc makes other code of each pair here,
; but for the first.
; REQUIRES: llvm-15-or-later
; RUN: %ircost cost %s --cpu skylake --format json | %json \
; RUN:   'f["plain"]["fingerprint"] == f["twin"]["fingerprint"]' \
; RUN:   'len({function["fingerprint"] for function in f.values()}) == len(f) - 1'

define i32 @plain(i8 %a) {
  %r = sext i8 %a to i32
  ret i32 %r
}
define i32 @twin(i8 %a) {
  %r = sext i8 %a to i32
  ret i32 %r
}
define i32 @extended(i8 signext %a) {
  %r = sext i8 %a to i32
  ret i32 %r
}
define i32 @padded(i8 %a) "patchable-function-entry"="8" {
  %r = sext i8 %a to i32
  ret i32 %r
}

define i128 @high_one() {
  ret i128 u0x10000000000000000
}
define i128 @high_many() {
  ret i128 u0x1234567890abcdef0000000000000000
}

declare void @take(ptr)
define void @by_address(ptr %p) {
  call void @take(ptr %p)
  ret void
}
define void @by_value(ptr %p) {
  call void @take(ptr byval([8 x i64]) %p)
  ret void
}
