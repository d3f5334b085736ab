# What makes each block of a typed spec valid, for TestEveryBlockEqualsItsSourceOnceRegistered.
# A block is named as its type without "JobSpec", and a place as "Block.field". No job is ever run.

# The job that each block is added to.
base:
  meta: {Team: red}
  groups:
    - name: g
      networks: [{mode: bridge, ports: [{name: p}]}]
      volumes: [{name: v, type: host, source: v}]
      tasks: [&task {name: t, driver: docker}]

# The least that Nomad takes in a block. Any other block may be empty.
minimal:
  Action: {name: a, command: /bin/true}
  Affinity: {attribute: "${meta.a}", value: b}
  Artifact: {source: "http://127.0.0.1/a"}
  ChangeScript: {command: /bin/true, failOnError: false}
  Check: {type: http, path: /, interval: 10s, timeout: 2s}
  Connect: {native: true}
  Constraint: {attribute: "${meta.a}", value: "1"}
  ConsulExposePath: {path: /a, localPathPort: 80, listenerPort: p}
  ConsulGateway: {mesh: {}}
  ConsulGatewayBindAddress: {name: a, address: 127.0.0.1, port: 80}
  ConsulGatewayTLSSDSConfig: {clusterName: a, certResource: b}
  ConsulIngressConfigEntry: {listeners: [&listener {port: 80, protocol: http, services: [{name: a, hosts: [a]}]}]}
  ConsulIngressListener: *listener
  ConsulLinkedService: {name: a}
  ConsulTerminatingConfigEntry: {services: [{name: a}]}
  ConsulUpstream: {destinationName: a, localBindPort: 80}
  CsiPlugin: {id: a, type: node}
  Device: {name: gpu}
  DispatchPayload: {file: a}
  Docker: {image: a}
  Exec: {command: a}
  Lifecycle: {hook: prestart}
  MultiregionRegion: {name: global}
  Periodic: {crons: ["0 3 1 1 *"]}
  Podman: {image: a}
  Port: {name: q}
  RawExec: {command: a}
  Scaling: {max: 9}
  Secret: {name: a, provider: nomad, path: a}
  Service: {name: s, port: p}
  Spread: {attribute: "${meta.a}"}
  SpreadTarget: {name: a}
  TaskScaling: {name: cpu, max: 900}
  Template: {data: a, destination: local/a}
  UiLink: {label: a, url: "http://127.0.0.1/"}
  VolumeMount: {volume: v, destination: /v}
  Wait: {min: 1s, max: 9s}

# What the block at a place needs in its parent, and in the job.
inparent:
  Connect.gateway: {native: null}
  Connect.sidecarService: {native: null}
  Connect.sidecarTask: {native: null, sidecarService: {}}
  ConsulGateway.ingress: {mesh: null}
  ConsulGateway.terminating: {mesh: null}
  Job.parameterized: {type: batch}
  Job.periodic: {type: batch}
  Service.identity: {identity: {aud: [a]}}
  Task.docker: {driver: null}
  Task.exec: {driver: null}
  Task.java: {driver: null}
  Task.podman: {driver: null}
  Task.rawExec: {driver: null}
  Template.changeScript: {changeMode: script}
  Volume.mountOptions: {type: csi, accessMode: single-node-writer, attachmentMode: file-system}
injob:
  Task.dispatchPayload: {type: batch, parameterized: {}}

# The value of a field, by its place or its name, where any text or number will not do.
values:
  # Each job gets an ID of its own.
  Job.id: replaced
  Job.namespace: default
  Job.region: global
  nodePool: all
  portMap: {p: 80}
  changeSignal: sighup
  killSignal: sigint
  changeMode: signal
  cluster: default
  Check.addressMode: host
  # A check can be exposed only beside a sidecar, as one of the shapes is.
  Check.expose: false
  Check.header: {Accept: [a, b]}
  ConsulIngressListener.protocol: http
  EphemeralDisk.size: 400
  Periodic.cron: "0 3 1 1 *"
  Periodic.crons: ["0 4 1 1 *", "0 3 1 1 *"]
  Reschedule.interval: 1h
  Reschedule.unlimited: false
  Resources.memory: 200
  Resources.memoryMax: 300
  Scaling.type: horizontal
  Service.kind: api-gateway
  Volume.accessMode: single-node-writer
  VolumeMount.volume: v
  envoyDnsDiscoveryType: STRICT_DNS
  excludeInboundPorts: ["80"]
  excludeOutboundCidrs: [127.0.0.0/8]
  excludeOutboundPorts: [80]
  excludeUids: ["102"]
  healthyDeadline: 1m
  perms: "600"
  progressDeadline: 2m
  selinuxLabel: z
  timeZone: Europe/Paris
  ConsulTransparentProxy.uid: "101"

# What a field needs beside it, where the least form of its block will not do.
beside:
  Periodic.cron: {crons: null}
  Secret.env: {provider: own}

notregistered:
  # These need Nomad Enterprise.
  - MultiregionRegion
  - ScheduleCron
  - Vault.namespace
  # These are newer than the pinned Nomad.
  - ChangeScript.runOnFirstRender
  - Group.maxRunDuration
  - Identity.extraClaims

# Fields of the group in which several blocks together make a server change something.
shapes:
  names that Connect interpolates:
    meta: {zone: b}
    services:
      - {name: "${NOMAD_JOB_NAME}-${NOMAD_GROUP_NAME}-api", port: p, connect: &sidecar {sidecarService: {}}, checks: [&check {type: http, path: /, interval: 9s, timeout: 1s}]}
      - {name: "${NOMAD_JOB_ID}-${NOMAD_REGION}-${NOMAD_ALLOC_INDEX}", port: p, connect: *sidecar}
      - {name: "${NOMAD_META_Team}-${NOMAD_META_TEAM}-${NOMAD_META_zone}", port: p, connect: *sidecar}
      - {name: "${NOMAD_JOB_NAME}-door", port: p, connect: {gateway: {mesh: {}}}}
      - {name: "${NOMAD_JOB_NAME}-native", port: p, task: t, connect: {native: true}}
      - {name: "${NOMAD_JOB_NAME}-plain", port: p}
      - {port: p, connect: *sidecar}
  a native service with a check:
    services: [{name: s, port: p, connect: {native: true}, checks: [*check]}]
  native services that name their tasks:
    tasks: [*task, {name: u, driver: docker}]
    services:
      - {name: a, port: p, task: u, connect: {native: true}, checks: [*check]}
      - {name: b, port: p, task: u, connect: {native: true}}
  sidecars with ports of their own:
    services:
      - {name: a, port: p, connect: {sidecarService: {port: envoy}}}
      - {name: b, port: p, connect: {sidecarService: {port: p}}}
      - {name: c, port: p, connect: *sidecar}
  a sidecar in a network with no port:
    networks: [{mode: bridge}]
    services: [{name: a, port: "80", connect: {sidecarService: {port: envoy}}}]
  a native service with no network:
    networks: null
    services: [{name: s, port: "80", task: t, connect: {native: true}}]
  a sidecar whose task is written out:
    tasks: [*task, {name: proxy, driver: docker, kind: "connect-proxy:s"}]
    services: [{name: s, port: p, connect: *sidecar}]
  exposed checks beside an exposed path:
    services:
      - name: s
        port: "80"
        connect: {sidecarService: {proxy: {expose: {paths: [{path: /a, localPathPort: 80, listenerPort: p}]}}}}
        checks: [{<<: *check, expose: true}, {<<: *check, name: own, expose: true, port: p}]
  gateways with no port:
    networks: [{mode: bridge}]
    services:
      - {name: a, connect: {gateway: {terminating: {services: [{name: a}]}}}}
      - {name: b, connect: {gateway: {ingress: {listeners: [*listener]}}, sidecarTask: {name: own}}}
  gateways in the host's network:
    networks: [{mode: host, ports: [{name: p}]}]
    services:
      - {name: a, connect: {gateway: {terminating: {services: [{name: a}]}}}}
      - {name: b, port: p, connect: {gateway: {ingress: {listeners: [*listener]}, proxy: {}}}}
      - {name: c, port: p, connect: {gateway: {mesh: {}, proxy: {connectTimeout: 3s}}}}
  identities with signals:
    tasks:
      - <<: *task
        vault: {changeMode: signal, changeSignal: sigusr1}
        templates: [{data: a, destination: local/a, changeMode: signal, changeSignal: sigusr2}]
        identities:
          - {name: a, aud: [a], ttl: 1h, file: true, changeMode: signal, changeSignal: sighup}
          - {name: vault_default, aud: [b], ttl: 1h}
          - {env: true}
  identities of a sidecar:
    services:
      - name: s
        port: p
        connect: {sidecarService: {}, sidecarTask: {identities: [{env: true}, {name: a, aud: [a], ttl: 1h, file: true, changeMode: signal, changeSignal: sighup}]}}
  checks that inherit from their service:
    services:
      - name: s
        port: p
        task: t
        onUpdate: ignore_warnings
        checkRestart: {limit: 2, grace: 3s, ignoreWarnings: true}
        checks: [*check, {name: own, type: script, command: /bin/true, interval: 9s, timeout: 1s, checkRestart: {limit: 4}}]
  services with no name:
    services: [{port: p, checks: [*check]}]
    tasks: [{<<: *task, services: [{port: p, checks: [*check]}, {name: "${TASK}-${BASE}", port: p, task: t}]}]
  both policies of a task:
    tasks: [{<<: *task, scalings: [{name: cpu, max: 900, policy: {cooldown: 1m}}, {name: mem, max: 900, min: 1, enabled: false}]}]
  own constraints beside implied ones:
    constraints: [{attribute: "${attr.consul.version}", semver: ">= 1.0.0"}, {distinctHosts: true}]
    consul: {partition: a}
    services: [{name: s, port: p}]
