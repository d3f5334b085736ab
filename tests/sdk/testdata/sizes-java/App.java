package myproject;

import com.pulumi.Pulumi;
import io.github.puluminomad.nomad.DynamicHostVolumeRegistration;
import io.github.puluminomad.nomad.DynamicHostVolumeRegistrationArgs;
import io.github.puluminomad.nomad.inputs.DynamicHostVolumeRegistrationCapabilityArgs;

public class App {
    public static void main(String[] args) {
        Pulumi.run(ctx -> {
            var volume = new DynamicHostVolumeRegistration("data", DynamicHostVolumeRegistrationArgs.builder()
                .nodeId(ctx.config().require("node"))
                .hostPath(ctx.config().require("path"))
                .capacity("10 GiB")
                .capabilities(DynamicHostVolumeRegistrationCapabilityArgs.builder()
                    .accessMode("single-node-writer")
                    .attachmentMode("file-system")
                    .build())
                .build());
            ctx.export("integer", volume.capacityBytes().applyValue(bytes -> bytes.toString()));
            ctx.export("exactGiB", volume.exactCapacityBytes().applyValue(digits -> Long.toString(Long.parseLong(digits) >> 30)));
        });
    }
}
