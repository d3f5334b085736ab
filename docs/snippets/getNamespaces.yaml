variables:
  all:
    fn::invoke:
      function: nomad:getNamespaces
      arguments: {}
outputs:
  namespaces: ${all.namespaces}
