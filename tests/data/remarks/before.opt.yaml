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
Pass:            loop-vectorize
Name:            Vectorized
DebugLoc:        { File: kernels.c, Line: 23, Column: 3 }
Function:        shift
Args:
  - String:          'vectorized '
  - String:          ''
  - String:          'loop (vectorization width: '
  - VectorizationFactor: '4'
  - String:          ', interleaved count: '
  - InterleaveCount: '2'
  - String:          ')'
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
