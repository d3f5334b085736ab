// Manage HashiCorp Nomad with Pulumi: jobs, namespaces, ACLs, variables, volumes and nodes.
package nomad
