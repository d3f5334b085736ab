package myproject;

import com.pulumi.Context;
import com.pulumi.Pulumi;
import io.github.puluminomad.nomad.Job;
import io.github.puluminomad.nomad.JobArgs;
import io.github.puluminomad.nomad.inputs.*;
import java.util.List;
import java.util.Map;

public class App {
    public static void main(String[] args) {
        Pulumi.run(App::stack);
    }

    static void stack(Context ctx) {
        var greeting = ctx.config().get("greeting").orElse("Hello");

        var server = JobSpecTaskArgs.builder()
            .name("server")
            .driver("raw_exec")
            .config(Map.of(
                "command", "python3",
                "args", List.of("-m", "http.server", "-d", "local", "-b", "${NOMAD_IP_http}", "${NOMAD_PORT_http}")))
            .templates(JobSpecTemplateArgs.builder().destination("local/index.html").data(greeting + " from Java").build())
            .build();

        var service = JobSpecServiceArgs.builder()
            .name("hello-java")
            .provider("nomad")
            .port("http")
            .checks(JobSpecCheckArgs.builder().type("http").path("/").interval("1s").timeout("1s").build())
            .build();

        var network = JobSpecNetworkArgs.builder().ports(JobSpecPortArgs.builder().name("http").build()).build();

        var hello = new Job("hello", JobArgs.builder()
            .detach(false) // Wait until the job is healthy.
            .spec(JobSpecArgs.builder()
                .id("hello-java")
                .update(JobSpecUpdateArgs.builder().minHealthyTime("1s").build())
                .groups(JobSpecGroupArgs.builder().name("web").networks(network).services(service).tasks(server).build())
                .build())
            .build());

        ctx.export("deployment", hello.deploymentStatus());
    }
}
