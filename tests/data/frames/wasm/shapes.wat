;; Uses of the stack pointer and of tables that clang does not make on demand. Model-written.
(module
  (type $first (func (param f32)))
  (type $same (func (param f32)))
  (memory 1)
  (global $__stack_pointer (mut i32) (i32.const 4096))
  (tag $failure)
  (table $closed 2 funcref)
  (table $exported (export "table") 1 funcref)
  (table $written 1 funcref)
  (elem (table $closed) (i32.const 0) func $handler $leaf)
  (elem (table $exported) (i32.const 0) func $handler)
  (elem (table $written) (i32.const 0) func $handler)

  (func $leaf (i32.store (i32.sub (global.get $__stack_pointer) (i32.const 32)) (i32.const 0)))
  (func $handler (type $first) (i32.store (i32.add (global.get $__stack_pointer) (i32.const -64)) (i32.const 0)))
  (func $pair (result i32 i32) (i32.const 1) (i32.const 2))

  (func $one_branch (param $n i32)
    (if (local.get $n)
      (then
        (global.set $__stack_pointer (i32.sub (global.get $__stack_pointer) (i32.const 48)))
        (global.set $__stack_pointer (i32.add (global.get $__stack_pointer) (i32.const 48))))
      (else (call $leaf))))

  (func $either_size (param $n i32) (local $old i32)
    (local.set $old (global.get $__stack_pointer))
    (global.set $__stack_pointer
      (if (result i32) (local.get $n)
        (then (i32.sub (local.get $old) (i32.const 16)))
        (else (i32.sub (local.get $old) (i32.const 160)))))
    (call $leaf)
    (global.set $__stack_pointer (local.get $old)))

  (func $several_values
    (global.get $__stack_pointer)
    (i32.const 16)
    (block (param i32 i32) (result i32) (i32.sub) (call $pair) (drop) (br_if 0))
    (global.set $__stack_pointer)
    (call $leaf)
    (global.set $__stack_pointer (i32.add (global.get $__stack_pointer) (i32.const 16))))

  (func $frees_each_round (param $n i32)
    (loop $again
      (global.set $__stack_pointer (i32.sub (global.get $__stack_pointer) (i32.const 16)))
      (call $leaf)
      (global.set $__stack_pointer (i32.add (global.get $__stack_pointer) (i32.const 16)))
      (br_if $again (local.get $n))))

  (func $grows_each_round (param $n i32) (local $old i32)
    (local.set $old (global.get $__stack_pointer))
    (loop $again
      (global.set $__stack_pointer (i32.sub (global.get $__stack_pointer) (i32.const 16)))
      (br_if $again (local.get $n)))
    (global.set $__stack_pointer (local.get $old)))

  (func $leaf_grows_each_round (param $n i32) (local $bottom i32)
    (local.set $bottom (global.get $__stack_pointer))
    (loop $again
      (i32.store (local.tee $bottom (i32.add (local.get $bottom) (i32.const -16))) (i32.const 0))
      (br_if $again (local.get $n))))

  (func $counts_down (param $n i32) (local $at i32)
    (local.set $at (i32.add (i32.sub (global.get $__stack_pointer) (i32.const 64)) (i32.const 63)))
    (loop $again
      (i32.store8 (local.tee $at (i32.sub (local.get $at) (i32.const 1))) (i32.const 0))
      (br_if $again (local.get $n))))

  (func $adds_negated_size (param $n i32)
    (i32.store8 (i32.add (global.get $__stack_pointer) (local.get $n)) (i32.const 0)))

  (func $adds_negated_size_to_frame (param $n i32) (local $bottom i32)
    (drop (local.tee $bottom (i32.add (i32.sub (global.get $__stack_pointer) (i32.const 32)) (local.get $n))))
    (i32.store8 (local.get $bottom) (i32.const 0)))

  (func $memset (param i32 i32 i32) (result i32) (local.get 0))

  (func $frees_by_result (export "frees_by_result") (local $frame i32)
    (global.set $__stack_pointer (local.tee $frame (i32.sub (global.get $__stack_pointer) (i32.const 112))))
    (global.set $__stack_pointer
      (i32.add (call $memset (local.get $frame) (i32.const 0) (i32.const 112)) (i32.const 112))))

  (func $leaks (param $n i32)
    (global.set $__stack_pointer (i32.sub (global.get $__stack_pointer) (i32.const 16)))
    (br_if 0 (local.get $n))
    (global.set $__stack_pointer (i32.add (global.get $__stack_pointer) (i32.const 16))))

  (func $switches (param $to i32) (global.set $__stack_pointer (local.get $to)))

  (func $jumps
    (global.set $__stack_pointer (i32.sub (global.get $__stack_pointer) (i32.const 16)))
    (global.set $__stack_pointer (i32.add (global.get $__stack_pointer) (i32.const 16)))
    (return_call $leaf))

  (func $jumps_round (return_call $jumps_round))

  (func $throws
    (global.set $__stack_pointer (i32.sub (global.get $__stack_pointer) (i32.const 16)))
    (throw $failure))

  (func $catches_carelessly (try (do (call $throws)) (catch $failure (call $leaf))))

  (func $by_equal_type (call_indirect $closed (type $same) (f32.const 0) (i32.const 0)))
  (func $by_exported_table (call_indirect $exported (type $first) (f32.const 0) (i32.const 0)))
  (func $by_written_table (call_indirect $written (type $first) (f32.const 0) (i32.const 0)))
  (func $writes_table (param $new funcref) (table.set $written (i32.const 0) (local.get $new))))
