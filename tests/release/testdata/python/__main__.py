import os

import pulumi_nomad as nomad

nomad.Job("job", jobspec=os.environ["JOBSPEC"], detach=False)
