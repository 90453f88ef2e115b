; REQUIRES: llvm-22
; RUN: %ircost cost --cpu znver3 --format json %s | %python %S/../Inputs/near.py 3 9
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(<8 x i8> %a, <8 x i8> %b) #0 {
  %x = zext <8 x i8> %a to <8 x i16>
  %y = zext <8 x i8> %b to <8 x i16>
  %gap = sub <8 x i16> %x, %y
  %size = call <8 x i16> @llvm.abs.v8i16(<8 x i16> %gap, i1 false)
  %wide = zext <8 x i16> %size to <8 x i32>
  %r = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %wide)
  ret i32 %r
}

attributes #0 = { nounwind "target-cpu"="znver3" }
