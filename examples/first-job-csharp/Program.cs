using System.Collections.Generic;
using Puluminomad.Nomad;
using Puluminomad.Nomad.Inputs;

return await Pulumi.Deployment.RunAsync(() =>
{
    var greeting = new Pulumi.Config().Get("greeting") ?? "Hello";

    var server = new JobSpecTaskArgs
    {
        Name = "server",
        Driver = "raw_exec",
        Config =
        {
            { "command", "python3" },
            { "args", new[] { "-m", "http.server", "-d", "local", "-b", "${NOMAD_IP_http}", "${NOMAD_PORT_http}" } },
        },
        Templates = { new JobSpecTemplateArgs { Destination = "local/index.html", Data = greeting + " from C#" } },
    };

    var service = new JobSpecServiceArgs
    {
        Name = "hello-csharp",
        Provider = "nomad",
        Port = "http",
        Checks = { new JobSpecCheckArgs { Type = "http", Path = "/", Interval = "1s", Timeout = "1s" } },
    };

    var network = new JobSpecNetworkArgs { Ports = { new JobSpecPortArgs { Name = "http" } } };

    var hello = new Job("hello", new JobArgs
    {
        Detach = false, // Wait until the job is healthy.
        Spec = new JobSpecArgs
        {
            Id = "hello-csharp",
            Update = new JobSpecUpdateArgs { MinHealthyTime = "1s" },
            Groups = { new JobSpecGroupArgs { Name = "web", Networks = { network }, Services = { service }, Tasks = { server } } },
        },
    });

    return new Dictionary<string, object?> { ["deployment"] = hello.DeploymentStatus };
});
