variables:
  all:
    fn::invoke:
      function: nomad:getPlugins
      arguments:
        type: csi
outputs:
  plugins: ${all.plugins}
