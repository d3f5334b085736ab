variables:
  all:
    fn::invoke:
      function: nomad:getVolumes
      arguments:
        type: host
        namespace: "*"
outputs:
  volumes: ${all.volumes}
