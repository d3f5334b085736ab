package cluster

import (
	"github.com/puluminomad/pulumi-nomad/tests/harness"
)

var clusterSubjects = []harness.Subject{{
	Name: "namespace", Type: "Namespace", Path: "/v1/namespace/{id}",
	Created: form(`
name: NAME
description: first
meta: {a: "1", b.c: "2"}
capabilities: {enabledTaskDrivers: [raw_exec, docker], disabledNetworkModes: [bridge]}`,
		`{Description: first, Meta: {a: "1", b.c: "2"},
 Capabilities: {EnabledTaskDrivers: [raw_exec, docker], DisabledNetworkModes: [bridge]}}`),
	Updated: form(`
name: NAME
meta: {a: "3"}
capabilities: {disabledTaskDrivers: [java], enabledNetworkModes: [host]}`,
		`{Description: "", Meta: {a: "3", b.c: null}, Capabilities: {EnabledTaskDrivers: null,
 DisabledTaskDrivers: [java], EnabledNetworkModes: [host], DisabledNetworkModes: null}}`),
}, {
	Name: "pool", Type: "NodePool", Path: "/v1/node/pool/{id}",
	Created: form(`{name: NAME, description: first, meta: {a: "1", b: "2"}}`, `{Description: first, Meta: {a: "1", b: "2"}}`),
	Updated: form(`{name: NAME, meta: {a: "3"}, schedulerConfig: {}}`, `{Description: "", Meta: {a: "3", b: null}}`),
}, {
	Name: "scheduler", Type: "SchedulerConfig", Path: "/v1/operator/scheduler/configuration", Permanent: true,
	Created: form(`{memoryOversubscriptionEnabled: true, preemptionConfig: {batch_scheduler_enabled: true}}`,
		`SchedulerConfig: {SchedulerAlgorithm: binpack, MemoryOversubscriptionEnabled: true,
  PreemptionConfig: {SystemSchedulerEnabled: true, BatchSchedulerEnabled: true, ServiceSchedulerEnabled: false}}`),
	Updated: form(`
schedulerAlgorithm: spread
preemptionConfig: {system_scheduler_enabled: false, sysbatch_scheduler_enabled: true, service_scheduler_enabled: true}`,
		`SchedulerConfig: {SchedulerAlgorithm: spread, MemoryOversubscriptionEnabled: false, PreemptionConfig: {
  SystemSchedulerEnabled: false, SysBatchSchedulerEnabled: true, BatchSchedulerEnabled: true, ServiceSchedulerEnabled: true}}`),
}, {
	Name: "variable", Type: "Variable", Path: "/v1/var/{path}?namespace={namespace}",
	Created: form(`{namespace: NAME-home, path: app/config, items: {gone: hush-1, a.b: "hush-2\r\n", empty: ""}}`,
		`Items: {gone: hush-1, a.b: "hush-2\r\n", empty: ""}`),
	Updated: form(`{namespace: NAME-home, path: app/config, items: {a.b: hush-3, "ключ %": "7"}}`,
		`Items: {gone: null, a.b: hush-3, "ключ %": "7", empty: null}`),
}, {
	Name: "writeOnly", Type: "Variable", Path: "/v1/var/{path}", ImportID: "{path}",
	Created: form(`{path: NAME/wo, itemsWo: '{"a": "hush-4"}', itemsWoVersion: 0}`, `Items: {a: hush-4}`),
	Updated: form(`{path: NAME/wo, itemsWo: '{"b": "hush-5"}', itemsWoVersion: 1}`, `Items: {a: null, b: hush-5}`),
}, {
	Name: "moved", Type: "Variable", Path: "/v1/var/{path}?namespace={namespace}", Replaced: true,
	Created: form(`{path: NAME/from, items: {a: hush-6}}`, `{Namespace: default, Items: {a: hush-6}}`),
	Updated: form(`{namespace: NAME-home, path: NAME/from, items: {a: hush-6}}`, `{Namespace: NAME-home, Items: {a: hush-6}}`),
}}

var aclSubjects = []harness.Subject{{
	Name: "policy", Type: "AclPolicy", Path: "/v1/acl/policy/{id}",
	Created: form(`
name: NAME
description: first
rulesHcl: "agent {\r\n  policy = \"read\"\r\n}\r\n"
jobAcl: {namespace: NAME-home, jobId: web, group: g, task: t}`,
		`{Description: first, Rules: "agent {\r\n  policy = \"read\"\r\n}\r\n",
 JobACL: {Namespace: NAME-home, JobID: web, Group: g, Task: t}}`),
	Updated: form(`{name: NAME, rulesHcl: 'node { policy = "write" }', jobAcl: {jobId: api}}`,
		`{Description: "", Rules: 'node { policy = "write" }', JobACL: {Namespace: default, JobID: api, Group: "", Task: ""}}`),
}, {
	Name: "role", Type: "AclRole", Path: "/v1/acl/role/{id}", ImportID: "{name}",
	Created: form(`{name: NAME, description: first, policies: [{name: NAME-a}]}`,
		`{Name: NAME, Description: first, Policies: [{Name: NAME-a}]}`),
	Updated: form(`{name: NAME-renamed, policies: [{name: NAME-b}]}`,
		`{Name: NAME-renamed, Description: "", Policies: [{Name: NAME-b}]}`),
}, {
	Name: "widerRole", Type: "AclRole", Path: "/v1/acl/role/{id}",
	Created: form(`{name: NAME-wider, policies: [{name: NAME-b}]}`, `Policies: [{Name: NAME-b}]`),
	Updated: form(`{name: NAME-wider, description: both, policies: [{name: NAME-b}, {name: NAME-a}]}`, `Description: both`),
}, {
	Name: "token", Type: "AclToken", Path: "/v1/acl/token/{id}",
	Created: form(`{name: NAME, type: client, policies: [NAME-a], roles: [{id: ROLE}], expirationTtl: 1h, global: true}`,
		`{Name: NAME, Type: client, Policies: [NAME-a], Roles: [{ID: ROLE}], ExpirationTTL: 1h0m0s, Global: true}`),
	Updated: form(`{name: NAME-root, type: management, expirationTtl: 60m, global: true}`,
		`{Name: NAME-root, Type: management, Policies: null, Roles: null, ExpirationTTL: 1h0m0s, Global: true}`),
}, {
	Name: "shortToken", Type: "AclToken", Path: "/v1/acl/token/{id}", Replaced: true,
	Created: form(`{type: client, policies: [NAME-a]}`, `{ExpirationTTL: "", Global: false}`),
	Updated: form(`{type: client, roles: [{id: ROLE}], policies: [NAME-b, NAME-a], expirationTtl: 90m}`,
		`{ExpirationTTL: 1h30m0s, Roles: [{ID: ROLE}]}`),
}, {
	Name: "jwt", Type: "AclAuthMethod", Path: "/v1/acl/auth-method/{id}",
	Created: form(`
name: NAME-jwt
type: JWT
tokenLocality: local
maxTokenTtl: 90m
tokenNameFormat: ci-$${value.user}
config:
  jwtValidationPubKeys: [KEY]
  boundAudiences: [z, a]
  boundIssuers: [issuer]
  signingAlgs: [RS256, ES256]
  expirationLeeway: 60s
  notBeforeLeeway: 2m
  clockSkewLeeway: 3m
  claimMappings: {sub: user, /a/b.c: nested}
  listClaimMappings: {groups: groups}
  verboseLogging: true`, `
MaxTokenTTL: 1h30m0s
TokenNameFormat: ci-${value.user}
Config: {JWTValidationPubKeys: [KEY], BoundAudiences: [z, a], BoundIssuer: [issuer], SigningAlgs: [RS256, ES256],
  ExpirationLeeway: 1m0s, NotBeforeLeeway: 2m0s, ClockSkewLeeway: 3m0s, VerboseLogging: true,
  ClaimMappings: {sub: user, /a/b.c: nested}, ListClaimMappings: {groups: groups}}`),
	Updated: form(`{name: NAME-jwt, type: JWT, tokenLocality: global, maxTokenTtl: 1h, config: {jwksUrl: "URL_", jwksCaCert: CERT}}`, `
MaxTokenTTL: 1h0m0s
TokenLocality: global
TokenNameFormat: ${auth_method_type}-${auth_method_name}
Config: {JWKSURL: "URL_", JWKSCACert: CERT, JWTValidationPubKeys: null, BoundAudiences: null, ExpirationLeeway: "",
  ClaimMappings: null, VerboseLogging: false}`),
}, {
	Name: "oidc", Type: "AclAuthMethod", Path: "/v1/acl/auth-method/{id}", Replaced: true,
	Created: form(`
{name: NAME-first, type: OIDC, tokenLocality: local, maxTokenTtl: 1h, default: true, config: {
  oidcDiscoveryUrl: "URL_", oidcClientId: id, oidcClientSecret: hush-7, oidcDisableUserinfo: true,
  oidcScopes: [email], discoveryCaPems: [CERT], allowedRedirectUris: ["URL_/back"]}}`, `
{Type: OIDC, Default: true, Config: {OIDCDiscoveryURL: "URL_", OIDCClientID: id, OIDCClientSecret: redacted,
  OIDCDisableUserInfo: true, OIDCScopes: [email], DiscoveryCaPem: [CERT], AllowedRedirectURIs: ["URL_/back"]}}`),
	Updated: form(`
{name: NAME-second, type: OIDC, tokenLocality: local, maxTokenTtl: 1h, default: true, config: {
  oidcDiscoveryUrl: "URL_", oidcClientId: id, oidcClientSecret: hush-8, allowedRedirectUris: ["URL_/back"]}}`,
		`{Name: NAME-second, Default: true, Config: {OIDCClientSecret: redacted}}`),
}, {
	Name: "rule", Type: "AclBindingRule", Path: "/v1/acl/binding-rule/{id}",
	Created: form(`{authMethod: NAME-a, description: first, selector: '"x" in list.groups', bindType: role, bindName: "r-$${value.user}"}`,
		`{AuthMethod: NAME-a, Description: first, Selector: '"x" in list.groups', BindType: role, BindName: "r-${value.user}"}`),
	Updated: form(`{authMethod: NAME-a, bindType: policy, bindName: p}`, `{Description: "", Selector: "", BindType: policy, BindName: p}`),
}, {
	Name: "promotedRule", Type: "AclBindingRule", Path: "/v1/acl/binding-rule/{id}", Replaced: true,
	Created: form(`{authMethod: NAME-a, bindType: role, bindName: r}`, `{Description: "", BindType: role}`),
	Updated: form(`{authMethod: NAME-a, bindType: management}`, `{BindType: management, BindName: ""}`),
}, {
	Name: "demotedRule", Type: "AclBindingRule", Path: "/v1/acl/binding-rule/{id}",
	Created: form(`{authMethod: NAME-a, bindType: management}`, `BindType: management`),
	Updated: form(`{authMethod: NAME-a, bindType: role, bindName: r}`, `{BindType: role, BindName: r}`),
}, {
	Name: "movedRule", Type: "AclBindingRule", Path: "/v1/acl/binding-rule/{id}", Replaced: true,
	Created: form(`{authMethod: NAME-a, bindType: role, bindName: m}`, `AuthMethod: NAME-a`),
	Updated: form(`{authMethod: NAME-b, bindType: role, bindName: m}`, `AuthMethod: NAME-b`),
}}

// recentSubjects use what the old Nomad lacks.
var recentSubjects = []harness.Subject{{
	Name: "identityPool", Type: "NodePool", Path: "/v1/node/pool/{id}",
	Created: form(`{name: NAME-ttl, nodeIdentityTtl: 90m}`, `NodeIdentityTTL: 5400000000000`),
	Updated: form(`{name: NAME-ttl, nodeIdentityTtl: 2h}`, `NodeIdentityTTL: 7200000000000`),
}, {
	Name: "namespacePolicy", Type: "AclPolicy", Path: "/v1/acl/policy/{id}",
	Created: form(`{name: NAME-wide, rulesHcl: 'node { policy = "read" }', jobAcl: {namespace: NAME-home}}`,
		`JobACL: {Namespace: NAME-home, JobID: ""}`),
	Updated: form(`{name: NAME-wide, rulesHcl: 'node { policy = "read" }'}`, `JobACL: null`),
}, {
	Name: "assertion", Type: "AclAuthMethod", Path: "/v1/acl/auth-method/{id}",
	Created: form(`
{name: NAME-assertion, type: OIDC, tokenLocality: local, maxTokenTtl: 1h, config: {
  oidcDiscoveryUrl: "URL_/one", oidcClientId: id, oidcClientSecret: hush-90123456789012345678901234567890,
  allowedRedirectUris: ["URL_"], oidcEnablePkce: true, oidcClientAssertion: {keySource: client_secret, extraHeaders: {a: b}}}}`, `
Config: {OIDCEnablePKCE: true, OIDCClientAssertion: {KeyAlgorithm: HS256, Audience: ["URL_/one"], ExtraHeaders: {a: b}}}`),
	Updated: form(`
{name: NAME-assertion, type: OIDC, tokenLocality: local, maxTokenTtl: 1h, config: {
  oidcDiscoveryUrl: "URL_/two", oidcClientId: id, allowedRedirectUris: ["URL_"],
  oidcClientAssertion: {keySource: private_key, privateKey: {pemKey: PRIVATEKEY, pemCert: CERT}}}}`, `
Config: {OIDCEnablePKCE: false, OIDCClientSecret: "", OIDCClientAssertion: {KeyAlgorithm: RS256, Audience: ["URL_/two"],
  ExtraHeaders: null, PrivateKey: {PemKey: redacted, PemCert: CERT, KeyIDHeader: "x5t#S256"}}}`),
}, {
	Name: "keyFiles", Type: "AclAuthMethod", Path: "/v1/acl/auth-method/{id}",
	Created: form(`
{name: NAME-files, type: OIDC, tokenLocality: local, maxTokenTtl: 1h, config: {
  oidcDiscoveryUrl: "URL_", oidcClientId: id, allowedRedirectUris: ["URL_"], oidcClientAssertion: {keySource: private_key,
    keyAlgorithm: RS512, audiences: [idp], privateKey: {pemKey: PRIVATEKEY, keyId: one, keyIdHeader: kid}}}}`, `
Config: {OIDCClientAssertion: {KeyAlgorithm: RS512, Audience: [idp], PrivateKey: {KeyID: one, KeyIDHeader: kid}}}`),
	Updated: form(`
{name: NAME-files, type: OIDC, tokenLocality: local, maxTokenTtl: 1h, config: {
  oidcDiscoveryUrl: "URL_", oidcClientId: id, allowedRedirectUris: ["URL_"], oidcClientAssertion: {keySource: private_key,
    privateKey: {pemKeyFile: "DIR/key.pem", pemCertFile: "DIR/cert.pem", keyIdHeader: x5t}}}}`, `
Config: {OIDCClientAssertion: {
  PrivateKey: {PemKey: "", PemKeyFile: "DIR/key.pem", PemCertFile: "DIR/cert.pem", KeyID: "", KeyIDHeader: x5t}}}`),
}}
