package dev.fallow.demo.sandbox.azure;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.fallow.demo.sandbox.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes clusters, apps and gateways in one group, shaped as Azure's recorded replies are. Each is running, and idle. */
public final class AppServices {
    static final String CLUSTER = "Microsoft.ContainerService/managedClusters";
    static final String NODE_POOL = CLUSTER + "/agentPools";
    static final String CONTAINER_APP = "Microsoft.App/containerApps";
    static final String PLAN = "Microsoft.Web/serverfarms";
    static final String SITE = "Microsoft.Web/sites";
    static final String APP_GATEWAY = "Microsoft.Network/applicationGateways";
    static final String VPN_GATEWAY = "Microsoft.Network/virtualNetworkGateways";
    static final String CONNECTION = "Microsoft.Network/connections";

    private final PretendAzure azure;
    private final ResourceGroup group;

    AppServices(PretendAzure azure, ResourceGroup group) {
        this.azure = azure;
        this.group = group;
    }

    /** It has a system pool of this size and count. */
    @CanIgnoreReturnValue
    public AzureObject cluster(String name, String size, int nodes) {
        AzureObject cluster = group.add(CLUSTER, name)
                .set("/sku", Map.of("name", "Base", "tier", "Standard"))
                .set("/properties/resourceUID", azure.newGuid())
                .set("/properties/powerState/code", "Running")
                .set("/properties/nodeProvisioningProfile/mode", "Manual")
                .set("/properties/servicePrincipalProfile/secret", "c2VjcmV0")
                .doing(Workload.IDLE);
        nodePool(cluster, "system", size, nodes).set("/properties/mode", "System");
        copyProfiles(azure, cluster);
        return cluster;
    }

    /** A user pool with a fixed count. Azure gives a pool no location. */
    @CanIgnoreReturnValue
    public AzureObject nodePool(AzureObject cluster, String name, String size, int nodes) {
        AzureObject pool = cluster.part("agentPools", name)
                .set("/location", null)
                .set(
                        "/properties",
                        Map.of(
                                "count",
                                nodes,
                                "vmSize",
                                size,
                                "type",
                                "VirtualMachineScaleSets",
                                "mode",
                                "User",
                                "osType",
                                "Linux",
                                "enableAutoScaling",
                                false,
                                "provisioningState",
                                "Succeeded",
                                "powerState",
                                Map.of("code", "Running"),
                                "nodeLabels",
                                Map.of("pool", name),
                                "eTag",
                                azure.newGuid()))
                .doing(Workload.IDLE);
        copyProfiles(azure, cluster);
        return pool;
    }

    @CanIgnoreReturnValue
    public AzureObject autoscaledNodePool(AzureObject cluster, String name, String size, int least, int most) {
        AzureObject pool = nodePool(cluster, name, size, least)
                .set("/properties/enableAutoScaling", true)
                .set("/properties/minCount", least)
                .set("/properties/maxCount", most);
        copyProfiles(azure, cluster);
        return pool;
    }

    /** A cluster's own document repeats each of its pools. */
    static void copyProfiles(PretendAzure azure, AzureObject cluster) {
        cluster.set(
                "/properties/agentPoolProfiles",
                azure.all(NODE_POOL).stream()
                        .filter(pool -> pool.id().startsWith(cluster.id() + "/"))
                        .map(pool -> ((ObjectNode) pool.at("/properties")).put("name", pool.name()))
                        .toList());
    }

    /** It has HTTP ingress, and replicas of one core and 2 GiB. */
    @CanIgnoreReturnValue
    public AzureObject containerApp(String name, int least, int most) {
        return group.add(CONTAINER_APP, name)
                // This service writes the time with no zone.
                .set(
                        "/systemData/createdAt",
                        azure.now().minus(Duration.ofDays(90)).toString().replace("Z", ""))
                .set("/properties/runningStatus", "Running")
                .set("/properties/workloadProfileName", "Consumption")
                .set(
                        "/properties/configuration",
                        Map.of(
                                "activeRevisionsMode",
                                "Single",
                                "ingress",
                                Map.of("external", true, "targetPort", 80, "transport", "Auto")))
                .set(
                        "/properties/template",
                        Map.of(
                                "revisionSuffix",
                                "",
                                "scale",
                                Map.of("minReplicas", least, "maxReplicas", most),
                                "containers",
                                List.of(Map.of(
                                        "name",
                                        name,
                                        "image",
                                        "nginx:1.27",
                                        "env",
                                        List.of(Map.of("name", "TOKEN", "value", "c2VjcmV0")),
                                        "resources",
                                        Map.of("cpu", 1.0, "memory", "2Gi")))))
                .doing(Workload.IDLE);
    }

    /** A Linux plan with no app, in the Premium v3 tier or else the Standard one. */
    @CanIgnoreReturnValue
    public AzureObject plan(String name, String size, int instances) {
        return group.add(PLAN, name)
                .set("/kind", "linux")
                .set(
                        "/sku",
                        Map.of(
                                "name",
                                size,
                                "tier",
                                size.startsWith("P") ? "PremiumV3" : "Standard",
                                "size",
                                size,
                                "capacity",
                                instances))
                .set(
                        "/properties",
                        Map.of(
                                "serverFarmId",
                                azure.newGuid().hashCode() & 0xffffff,
                                "status",
                                "Ready",
                                "provisioningState",
                                "Succeeded",
                                "numberOfSites",
                                0,
                                "reserved",
                                true,
                                "perSiteScaling",
                                false,
                                "elasticScaleEnabled",
                                false,
                                "zoneRedundant",
                                false,
                                "maximumElasticWorkerCount",
                                1))
                .doing(Workload.IDLE);
    }

    @CanIgnoreReturnValue
    public AzureObject appOn(AzureObject plan, String name) {
        plan.set(
                "/properties/numberOfSites",
                plan.at("/properties/numberOfSites").asInt() + 1);
        return group.add(SITE, name).set("/properties/serverFarmId", plan.id()).set("/properties/state", "Running");
    }

    /** A Standard v2 gateway with two instances, and one pool of these addresses. */
    @CanIgnoreReturnValue
    public AzureObject applicationGateway(String name, String... backends) {
        AzureObject gateway = group.add(APP_GATEWAY, name);
        return gateway.set("/properties/resourceGuid", azure.newGuid())
                .set("/properties/operationalState", "Running")
                .set("/properties/sku", Map.of("name", "Standard_v2", "tier", "Standard_v2", "capacity", 2))
                .set("/properties/redirectConfigurations", List.of())
                .set(
                        "/properties/backendAddressPools",
                        List.of(Map.of(
                                "id",
                                gateway.id() + "/backendAddressPools/pool",
                                "name",
                                "pool",
                                "properties",
                                Map.of(
                                        "backendAddresses",
                                        Stream.of(backends)
                                                .map(address -> Map.of("ipAddress", address))
                                                .toList()))))
                .doing(Workload.IDLE);
    }

    /** It has no connection. As in Azure, it has client settings although nobody has configured any. */
    @CanIgnoreReturnValue
    public AzureObject vpnGateway(String name, String size) {
        AzureObject network = group.once("Microsoft.Network/virtualNetworks", name + "-net");
        return group.add(VPN_GATEWAY, name)
                .set("/properties/resourceGuid", azure.newGuid())
                .set("/properties/gatewayType", "Vpn")
                .set("/properties/sku", Map.of("name", size, "tier", size, "capacity", 2))
                .set("/properties/vpnClientConfiguration/vpnClientProtocols", List.of("OpenVPN", "IkeV2"))
                .set(
                        "/properties/ipConfigurations",
                        List.of(Map.of(
                                "name",
                                "default",
                                "properties",
                                Map.of("subnet", Map.of("id", network.id() + "/subnets/GatewaySubnet")))));
    }

    /** @param other null for a tunnel to a site outside Azure */
    @CanIgnoreReturnValue
    public AzureObject connection(String name, AzureObject gateway, @Nullable AzureObject other) {
        return group.add(CONNECTION, name)
                .set("/properties/connectionType", other == null ? "IPsec" : "Vnet2Vnet")
                .set("/properties/virtualNetworkGateway1", gateway.reference())
                .set("/properties/virtualNetworkGateway2", other == null ? null : other.reference());
    }
}
