# The kernels that passlens knows. docs/firmware.md explains the keys, and a settings file adds more in the same form.
#
# On Cortex-M the processor saves 32 bytes, or 104 with the FPU, and up to 4 more to align them. A kernel adds r4 to r11
# (32 bytes), s16 to s31 (64 bytes) and a word for each special register.

- name: FreeRTOS
  # Espressif's fork has the same names, and counts in bytes.
  unless: [xTaskCreatePinnedToCore, xTaskCreateStaticPinnedToCore]
  creates:
    xTaskCreate: &counted { entry: 1, size: 3, unit: word }
    xTaskCreateStatic: *counted
    # Before version 9, xTaskCreate is a macro for this.
    xTaskGenericCreate: *counted
    xTaskCreateAffinitySet: *counted
    xTaskCreateStaticAffinitySet: *counted
    # Where one of those is inlined, its call of one of these is left.
    prvCreateTask: &inner { entry: 1, size: 3, unit: word, is_static: true }
    prvCreateStaticTask: *inner
    prvInitialiseNewTask: *inner
    # The depth has 16 bits or more, by the version.
    xTaskCreateRestricted: &restricted
      { entry: 1, entry_at: { word: 0 }, size: 1, size_at: { word: 2, bytes: 2 }, unit: word }
    xTaskCreateRestrictedStatic: *restricted
    xTaskCreateRestrictedAffinitySet: *restricted
    xTaskCreateRestrictedStaticAffinitySet: *restricted
  tasks: [prvIdleTask, prvPassiveIdleTask, prvTimerTask]
  exits: [prvTaskExitError]
  starts: [prvPortStartFirstTask, vPortStartFirstTask, vStartFirstTask, xPortStartFirstTask, vRestoreContextOfFirstTask,
    prvRestoreContextOfFirstTask]
  # A task starts a word below the end of its stack, rounded down to the port's alignment.
  ports:
    # With pointer authentication, a key of four words comes on top of three special registers.
    - { core: cortex-m, with: &key [vApplicationGenerateTaskRandomPacKey], context: 96, unused: 8 }
    - { core: cortex-m-fpu, with: *key, context: 232, unused: 8 }
    # The ports for Armv8-M or an MPU, and that for Cortex-M0 since 11.1, save up to four special registers.
    - { core: cortex-m, with: &more [vStartFirstTask, vPortStoreTaskMPUSettings], context: 84, unused: 8 }
    - { core: cortex-m-fpu, with: *more, context: 220, unused: 8 }
    - { core: cortex-m, context: 68, unused: 8 }
    - { core: cortex-m-fpu, context: 208, unused: 8 }
    # 31 words, and 33 floating-point registers of up to 8 bytes.
    - { core: riscv32, context: 124, unused: 16 }
    - { core: riscv32-fpu, context: 388, unused: 16 }
    - { core: riscv64, context: 248, unused: 16 }
    - { core: riscv64-fpu, context: 512, unused: 16 }

- name: ESP-IDF
  creates:
    xTaskCreatePinnedToCore: { entry: 1, size: 3 }
    xTaskCreateStaticPinnedToCore: { entry: 1, size: 3 }
  runs_under: vPortTaskWrapper

- name: CMSIS-RTOS 2
  creates:
    osThreadNew: { entry: 1, size: 3, size_at: { word: 5 } }
  tasks: [osRtxIdleThread, osRtxTimerThread]
  runs_under: osThreadEntry
  exits: [osThreadExit]
  # These are RTX's, which keeps a mark in a stack's last word. Over another kernel, the larger figure counts.
  ports:
    - { core: cortex-m, context: 68, unused: 4 }
    - { core: cortex-m-fpu, context: 204, unused: 4 }

- name: Zephyr
  creates:
    z_impl_k_thread_create: { entry: 4, size: 3 }
    k_thread_create: { entry: 4, size: 3, is_static: true }
    # The exceptions go through the table below.
    z_setup_new_thread: { entry: 4, size: 3, except_in: [z_init_static_threads, bg_thread_main] }
  tables:
    "_k_thread_data_*": { entry_at: { word: 3 }, size_at: { word: 2 } }
  runs_under: z_thread_entry
  starts: [arch_switch_to_main_thread]
  ports:
    # With CONFIG_USE_SWITCH all registers go on the stack, with the stack's limit and a flag for the FPU.
    - { core: cortex-m, with: &switch [arm_m_must_switch, arm_m_exc_exit], context: 72 }
    - { core: cortex-m-fpu, with: *switch, context: 212 }
    # Otherwise those that the processor does not save go into the thread's struct.
    - { core: cortex-m, context: 36 }
    - { core: cortex-m-fpu, context: 108 }

- name: ThreadX
  creates:
    _tx_thread_create: { entry: 3, size: 6 }
    _txe_thread_create: { entry: 3, size: 6 }
  tasks: [_tx_timer_thread_entry]
  runs_under: _tx_thread_shell_entry
  starts: [_tx_thread_schedule]
  ports:
    - { core: cortex-m, context: 72, unused: 8 }
    - { core: cortex-m-fpu, context: 208, unused: 8 }

- name: pthreads
  creates:
    pthread_create: { entry: 3, size: 2, size_at: { word: 0 } }
    thrd_create: { entry: 2 }
    # libstdc++'s std::thread. It is passed no function, so each call is reported.
    _ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE: { entry: 1 }
  # The attributes are opaque, so their first word stands for the size.
  attributes:
    init: [pthread_attr_init]
    set_size: { pthread_attr_setstacksize: 2, pthread_attr_setstack: 3 }
    others: [pthread_attr_destroy, pthread_attr_setdetachstate, pthread_attr_setguardsize, pthread_attr_setinheritsched,
      pthread_attr_setschedparam, pthread_attr_setschedpolicy, pthread_attr_setscope, pthread_attr_setaffinity_np]
  ports:
    - { core: hosted, context: 0 }
