--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: kernels.c, Line: 30, Column: 18 }
Function:        apply
Args:
  - Callee:          measure
    DebugLoc:        { File: kernels.c, Line: 0, Column: 0 }
  - String:          ' will not be inlined into '
  - Caller:          apply
    DebugLoc:        { File: kernels.c, Line: 27, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: kernels.c, Line: 38, Column: 59 }
Function:        histogram
Args:
  - String:          ''''
  - Callee:          tally
    DebugLoc:        { File: kernels.c, Line: 33, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          histogram
    DebugLoc:        { File: kernels.c, Line: 38, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-15000'
  - String:          ', threshold='
  - Threshold:       '225'
  - String:          ')'
  - String:          ' at callsite '
  - String:          histogram
  - String:          ':'
  - Line:            '0'
  - String:          ':'
  - Column:          '59'
  - String:          ';'
...
--- !Passed
Pass:            loop-vectorize
Name:            Vectorized
DebugLoc:        { File: kernels.c, Line: 5, Column: 3 }
Function:        scale
Args:
  - String:          'vectorized '
  - String:          ''
  - String:          'loop (vectorization width: '
  - VectorizationFactor: '4'
  - String:          ', interleaved count: '
  - InterleaveCount: '2'
  - String:          ')'
...
--- !AnalysisFPCommute
Pass:            loop-vectorize
Name:            CantReorderFPOps
DebugLoc:        { File: kernels.c, Line: 12, Column: 9 }
Function:        total
Args:
  - String:          'loop not vectorized: cannot prove it is safe to reorder floating-point operations'
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: kernels.c, Line: 11, Column: 3 }
Function:        total
Args:
  - String:          loop not vectorized
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: kernels.c, Line: 11, Column: 3 }
Function:        total
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '8'
  - String:          ' with run-time trip count'
...
--- !Analysis
Pass:            loop-vectorize
Name:            UnsafeDep
DebugLoc:        { File: kernels.c, Line: 24, Column: 16 }
Function:        shift
Args:
  - String:          'loop not vectorized: '
  - String:          'unsafe dependent memory operations in loop. Use #pragma clang loop distribute(enable) to allow loop distribution to attempt to isolate the offending operations into a separate loop'
  - String:          "\nBackward loop carried data dependence."
  - String:          ' Memory location is the same as accessed at '
  - Location:        'kernels.c:24:18'
    DebugLoc:        { File: kernels.c, Line: 24, Column: 18 }
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: kernels.c, Line: 23, Column: 3 }
Function:        shift
Args:
  - String:          loop not vectorized
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: kernels.c, Line: 23, Column: 3 }
Function:        shift
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '2'
  - String:          ' with run-time trip count'
...
--- !Passed
Pass:            licm
Name:            Hoisted
DebugLoc:        { File: kernels.c, Line: 23, Column: 3 }
Function:        shift
Args:
  - String:          'hoisting '
  - Inst:            add
    DebugLoc:        { File: kernels.c, Line: 23, Column: 3 }
...
--- !Analysis
Pass:            ''
Name:            CantVectorizeLibcall
DebugLoc:        { File: kernels.c, Line: 30, Column: 18 }
Function:        apply
Args:
  - String:          'loop not vectorized: '
  - String:          call instruction cannot be vectorized
...
--- !Analysis
Pass:            ''
Name:            CantVectorizeInstruction
DebugLoc:        { File: kernels.c, Line: 29, Column: 3 }
Function:        apply
Args:
  - String:          'loop not vectorized: '
  - String:          instruction cannot be vectorized
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: kernels.c, Line: 29, Column: 3 }
Function:        apply
Args:
  - String:          loop not vectorized
  - String:          ' (Force='
  - Force:           'true'
  - String:          ')'
...
--- !Failure
Pass:            transform-warning
Name:            FailedRequestedVectorization
DebugLoc:        { File: kernels.c, Line: 29, Column: 3 }
Function:        apply
Args:
  - String:          'loop not vectorized: the optimizer was unable to perform the requested transformation; the transformation might be disabled or specified as part of an unsupported transformation ordering'
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantIdentifyArrayBounds
DebugLoc:        { File: kernels.c, Line: 35, Column: 5 }
Function:        histogram
Args:
  - String:          'loop not vectorized: '
  - String:          cannot identify array bounds
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: kernels.c, Line: 34, Column: 3 }
Function:        histogram
Args:
  - String:          loop not vectorized
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: kernels.c, Line: 34, Column: 3 }
Function:        histogram
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '4'
  - String:          ' with run-time trip count'
...
--- !Missed
Pass:            loop-vectorize
Name:            VectorizationNotBeneficial
DebugLoc:        { File: kernels.c, Line: 41, Column: 3 }
Function:        divide
Args:
  - String:          the cost-model indicates that vectorization is not beneficial
...
--- !Missed
Pass:            loop-vectorize
Name:            InterleavingNotBeneficial
DebugLoc:        { File: kernels.c, Line: 41, Column: 3 }
Function:        divide
Args:
  - String:          the cost-model indicates that interleaving is not beneficial
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: kernels.c, Line: 41, Column: 3 }
Function:        divide
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '2'
  - String:          ' with run-time trip count'
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: kernels.c, Line: 4, Column: 0 }
Function:        scale
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function '''
  - Function:        scale
  - String:          ''''
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: kernels.c, Line: 9, Column: 0 }
Function:        total
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function '''
  - Function:        total
  - String:          ''''
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: kernels.c, Line: 22, Column: 0 }
Function:        shift
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function '''
  - Function:        shift
  - String:          ''''
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: kernels.c, Line: 27, Column: 0 }
Function:        apply
Args:
  - NumStackBytes:   '24'
  - String:          ' stack bytes in function '''
  - Function:        apply
  - String:          ''''
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: kernels.c, Line: 38, Column: 0 }
Function:        histogram
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function '''
  - Function:        histogram
  - String:          ''''
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: kernels.c, Line: 40, Column: 0 }
Function:        divide
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function '''
  - Function:        divide
  - String:          ''''
...
