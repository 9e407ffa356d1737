---
_job_rollout_job: "{{ _job_rollout_name | sprayguard.core.job }}"
