--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: show.c, Line: 5, Column: 13 }
Function:        blink
Args:
  - String:          ''''
  - Callee:          clamp
    DebugLoc:        { File: './meter.h', Line: 3, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          blink
    DebugLoc:        { File: show.c, Line: 3, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-25'
  - String:          ', threshold='
  - Threshold:       '487'
  - String:          ')'
  - String:          ' at callsite '
  - String:          blink
  - String:          ':'
  - Line:            '2'
  - String:          ':'
  - Column:          '13'
  - String:          ';'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: show.c, Line: 9, Column: 3 }
Function:        show
Args:
  - String:          ''''
  - Callee:          blink
    DebugLoc:        { File: show.c, Line: 3, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          show
    DebugLoc:        { File: show.c, Line: 8, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-15010'
  - String:          ', threshold='
  - Threshold:       '487'
  - String:          ')'
  - String:          ' at callsite '
  - String:          show
  - String:          ':'
  - Line:            '1'
  - String:          ':'
  - Column:          '3'
  - String:          ';'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: show.c, Line: 10, Column: 10 }
Function:        show
Args:
  - String:          ''''
  - Callee:          clamp
    DebugLoc:        { File: './meter.h', Line: 3, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          show
    DebugLoc:        { File: show.c, Line: 8, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '-15025'
  - String:          ', threshold='
  - Threshold:       '487'
  - String:          ')'
  - String:          ' at callsite '
  - String:          show
  - String:          ':'
  - Line:            '2'
  - String:          ':'
  - Column:          '10'
  - String:          ';'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: show.c, Line: 15, Column: 26 }
Function:        _start
Args:
  - Callee:          sample
    DebugLoc:        { File: './meter.h', Line: 0, Column: 0 }
  - String:          ' will not be inlined into '
  - Caller:          _start
    DebugLoc:        { File: show.c, Line: 13, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Passed
Pass:            inline
Name:            Inlined
DebugLoc:        { File: show.c, Line: 15, Column: 15 }
Function:        _start
Args:
  - String:          ''''
  - Callee:          show
    DebugLoc:        { File: show.c, Line: 8, Column: 0 }
  - String:          ''' inlined into '''
  - Caller:          _start
    DebugLoc:        { File: show.c, Line: 13, Column: 0 }
  - String:          ''''
  - String:          ' with '
  - String:          '(cost='
  - Cost:            '0'
  - String:          ', threshold='
  - Threshold:       '337'
  - String:          ')'
  - String:          ' at callsite '
  - String:          _start
  - String:          ':'
  - Line:            '2'
  - String:          ':'
  - Column:          '15'
  - String:          ';'
...
