--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: './meter.h', Line: 7, Column: 10 }
Function:        scaled
Args:
  - String:          ''''
  - Callee:          clamp
    DebugLoc:        { File: './meter.h', Line: 3, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          scaled
    DebugLoc:        { File: './meter.h', Line: 5, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-15030'
  - String:          ', threshold='
  - Threshold:       '487'
  - String:          ')'
  - String:          ' at callsite '
  - String:          scaled
  - String:          ':'
  - Line:            '2'
  - String:          ':'
  - Column:          '10'
  - String:          ';'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: sample.c, Line: 13, Column: 3 }
Function:        sample
Args:
  - String:          ''''
  - Callee:          settle
    DebugLoc:        { File: sample.c, Line: 7, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          sample
    DebugLoc:        { File: sample.c, Line: 12, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '20'
  - String:          ', threshold='
  - Threshold:       '225'
  - String:          ')'
  - String:          ' at callsite '
  - String:          sample
  - String:          ':'
  - Line:            '1'
  - String:          ':'
  - Column:          '3'
  - String:          ';'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: sample.c, Line: 14, Column: 15 }
Function:        sample
Args:
  - String:          ''''
  - Callee:          scaled
    DebugLoc:        { File: './meter.h', Line: 5, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          sample
    DebugLoc:        { File: sample.c, Line: 12, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-15'
  - String:          ', threshold='
  - Threshold:       '487'
  - String:          ')'
  - String:          ' at callsite '
  - String:          sample
  - String:          ':'
  - Line:            '2'
  - String:          ':'
  - Column:          '15'
  - String:          ';'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: sample.c, Line: 15, Column: 3 }
Function:        sample
Args:
  - String:          ''''
  - Callee:          settle
    DebugLoc:        { File: sample.c, Line: 7, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          sample
    DebugLoc:        { File: sample.c, Line: 12, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-14980'
  - String:          ', threshold='
  - Threshold:       '225'
  - String:          ')'
  - String:          ' at callsite '
  - String:          sample
  - String:          ':'
  - Line:            '3'
  - String:          ':'
  - Column:          '3'
  - String:          ';'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: sample.c, Line: 16, Column: 18 }
Function:        sample
Args:
  - String:          ''''
  - Callee:          scaled
    DebugLoc:        { File: './meter.h', Line: 5, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          sample
    DebugLoc:        { File: sample.c, Line: 12, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-15'
  - String:          ', threshold='
  - Threshold:       '487'
  - String:          ')'
  - String:          ' at callsite '
  - String:          sample
  - String:          ':'
  - Line:            '4'
  - String:          ':'
  - Column:          '18'
  - String:          ';'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: sample.c, Line: 23, Column: 3 }
Function:        calibrate
Args:
  - String:          ''''
  - Callee:          zero
    DebugLoc:        { File: sample.c, Line: 19, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          calibrate
    DebugLoc:        { File: sample.c, Line: 22, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-15030'
  - String:          ', threshold='
  - Threshold:       '487'
  - String:          ')'
  - String:          ' at callsite '
  - String:          calibrate
  - String:          ':'
  - Line:            '1'
  - String:          ':'
  - Column:          '3'
  - String:          ';'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: sample.c, Line: 24, Column: 10 }
Function:        calibrate
Args:
  - String:          ''''
  - Callee:          scaled
    DebugLoc:        { File: './meter.h', Line: 5, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          calibrate
    DebugLoc:        { File: sample.c, Line: 22, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-15015'
  - String:          ', threshold='
  - Threshold:       '487'
  - String:          ')'
  - String:          ' at callsite '
  - String:          calibrate
  - String:          ':'
  - Line:            '2'
  - String:          ':'
  - Column:          '10'
  - String:          ';'
...
