;; Two stack pointers, as wasm-merge leaves them. Model-written.
(module
  (memory 1)
  (global $__stack_pointer (mut i32) (i32.const 4096))
  (global $__stack_pointer_1 (mut i32) (i32.const 8192))
  (func $second (export "second")
    (i32.store (i32.sub (global.get $__stack_pointer_1) (i32.const 800)) (i32.const 0))))
