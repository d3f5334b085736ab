import pulumi
import pulumi_nomad as nomad

config = pulumi.Config()
team = config.require("team")

namespace = nomad.Namespace("namespace", name=team, description=f"The jobs of {team}", meta={"owner": team})

# A client joins the pool with `node_pool` in its configuration.
pool = nomad.NodePool("pool", name=team, description=f"The nodes of {team}")

policy = nomad.AclPolicy(
    "policy",
    name=team,
    rules_hcl=pulumi.Output.format(
        """
        namespace "{namespace}" {{
          policy = "write"
          variables {{
            path "*" {{ capabilities = ["list", "read", "write"] }}
          }}
        }}
        node_pool "{pool}" {{ policy = "read" }}
        """,
        namespace=namespace.name,
        pool=pool.name,
    ),
)

role = nomad.AclRole("role", name=team, policies=[{"name": policy.name}])

login = nomad.AclAuthMethod(
    "login",
    name=f"{team}-jwt",
    type="JWT",
    token_locality="local",
    max_token_ttl="8h",
    config={
        "jwks_url": config.require("jwksUrl"),
        "bound_issuers": [config.require("issuer")],
        "bound_audiences": ["nomad"],
        "list_claim_mappings": {"groups": "groups"},
    },
)

# Whoever the identity provider puts in the team's group gets the team's role.
nomad.AclBindingRule(
    "members",
    auth_method=login.name,
    selector=f'"{team}" in list.groups',
    bind_type="role",
    bind_name=role.name,
)

# Every job in the namespace may read this path with its own identity.
nomad.Variable(
    "shared",
    namespace=namespace.name,
    path="nomad/jobs",
    items={"team": team, "registry_password": config.require_secret("registryPassword")},
)

pulumi.export("login", login.name.apply(lambda method: f"nomad login -method={method} -login-token=<your JWT>"))
