package drivers

func exec() Driver {
	return Driver{
		Name:        "exec",
		Description: "Runs a command in a chroot, with namespaces and cgroups of its own.",
		Keys: []Key{
			{Name: "command", Type: String, Required: true, Description: "The program to run: a path in the task's chroot, or a name on its `PATH`."},
			{Name: "args", Type: StringList, Description: "The program's arguments."},
			{Name: "cap_add", Type: StringList, Description: "Linux capabilities to add. The node's `allow_caps` must have them."},
			{Name: "cap_drop", Type: StringList, Description: "Linux capabilities to take away."},
			{Name: "ipc_mode", Type: String, Description: "The IPC namespace: `private` or `host`."},
			{Name: "pid_mode", Type: String, Description: "The process namespace: `private` or `host`."},
			{Name: "work_dir", Type: String, Description: "The working directory, as an absolute path."},
		},
	}
}

func rawExec() Driver {
	return Driver{
		Name:        "raw_exec",
		Description: "Runs a command on the node with no isolation. The node must enable this driver.",
		Keys: []Key{
			{Name: "command", Type: String, Required: true, Description: "The program to run: an absolute path, a path in the task's folder, or a name on the `PATH`."},
			{Name: "args", Type: StringList, Description: "The program's arguments."},
			{Name: "cgroup_v1_override", Type: StringMaps, Description: "With cgroups v1, the cgroup to join for each controller, in place of Nomad's own."},
			{Name: "cgroup_v2_override", Type: String, Description: "With cgroups v2, the cgroup to join, in place of Nomad's own."},
			{Name: "denied_envvars", Type: StringList, Since: "1.10", Description: "Variables to keep out of the task's environment. A name may hold `*`."},
			{Name: "oom_score_adj", Type: Number, Description: "How readily the kernel kills the task when memory runs out. Higher is sooner."},
			{Name: "work_dir", Type: String, Description: "The working directory, as an absolute path."},
		},
	}
}

func java() Driver {
	return Driver{
		Name:        "java",
		Description: "Runs a jar or a class with the node's Java. Give `jar_path` or `class`.",
		Keys: []Key{
			{Name: "jar_path", Type: String, Description: "The jar to run, as a path in the task's folder."},
			{Name: "class", Type: String, Description: "The class to run."},
			{Name: "class_path", Type: String, Description: "Where Java looks for classes."},
			{Name: "jvm_options", Type: StringList, Description: "Options for Java itself, such as `-Xmx512m`."},
			{Name: "args", Type: StringList, Description: "The arguments of the program's `main`."},
			{Name: "cap_add", Type: StringList, Description: "Linux capabilities to add. The node's `allow_caps` must have them."},
			{Name: "cap_drop", Type: StringList, Description: "Linux capabilities to take away."},
			{Name: "ipc_mode", Type: String, Description: "The IPC namespace: `private` or `host`."},
			{Name: "pid_mode", Type: String, Description: "The process namespace: `private` or `host`."},
			{Name: "work_dir", Type: String, Description: "The working directory, as an absolute path."},
		},
	}
}

func qemu() Driver {
	return Driver{
		Name:        "qemu",
		Description: "Runs a virtual machine with QEMU.",
		Keys: []Key{
			{Name: "image_path", Type: String, Required: true, Description: "The machine's disk image, as a path in the task's folder."},
			{Name: "accelerator", Type: String, Description: "The accelerator, such as `kvm`. The default is `tcg`."},
			{Name: "args", Type: StringList, Description: "More arguments for QEMU."},
			{Name: "drive_interface", Type: String, Description: "The disk's interface, such as `virtio`. The default is `ide`."},
			{Name: "emulator", Type: String, Since: "1.11", Description: "The architecture to emulate, such as `aarch64`."},
			{Name: "graceful_shutdown", Type: Bool, Description: "Asks the guest to power down before it is killed."},
			{Name: "guest_agent", Type: Bool, Description: "Opens a socket for QEMU's guest agent."},
			{Name: "machine_type", Type: String, Since: "1.11", Description: "The type of machine to emulate, such as `q35`."},
			{Name: "port_map", Type: NumberMaps, Description: "The guest's port for each port label."},
		},
	}
}
