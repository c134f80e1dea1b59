version: 2
kernels:
  - name: Jobs
    creates:
      job_start: { entry: 1, entry_at: { offset: 4 }, size: 1, size_at: { offset: 2, bytes: 2 }, unit: 1024 }
    tables:
      "jobs_*": { stride: 8, entry_at: { offset: 4 }, size_at: { offset: 2, bytes: 2 }, unit: 1024 }
    context: 72
