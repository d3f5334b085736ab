variables:
  web:
    fn::invoke:
      function: nomad:getScalingPolicy
      arguments:
        id: 8e1f3c96-2a47-4d05-bc78-60a9d4e7f215
outputs:
  policy: ${web.policy}
