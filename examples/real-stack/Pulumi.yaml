name: real-stack
description: Containers with a Consul check, a template that reads Consul and Vault, and a host volume.
runtime: yaml

config:
  release:
    type: string
    default: v1
  image:
    type: string
    default: busybox:1.37

resources:
  data:
    type: nomad:DynamicHostVolume
    properties:
      name: shop-data
      pluginId: mkdir
      # Both allocations write to it.
      capabilities: [{accessMode: single-node-multi-writer, attachmentMode: file-system}]

  shop:
    type: nomad:Job
    properties:
      detach: false
      # Revert at the first allocation that fails, and not ten minutes later.
      failFast: true
      jobspec:
        fn::readFile: shop.nomad.hcl
      hcl2:
        vars:
          release: ${release}
          image: ${image}
          volume: ${data.name}

outputs:
  deployment: ${shop.deploymentStatus}
  directory: ${data.hostPath}
