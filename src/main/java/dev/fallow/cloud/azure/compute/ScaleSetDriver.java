package dev.fallow.cloud.azure.compute;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Longs;
import dev.fallow.cloud.Operations;
import dev.fallow.cloud.azure.ArmCall;
import dev.fallow.cloud.azure.AzureDraft;
import dev.fallow.cloud.azure.AzureDriver;
import dev.fallow.cloud.azure.AzureInventory;
import dev.fallow.cloud.azure.ServiceOwners;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmId;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.metrics.AzureMetric;
import dev.fallow.cloud.azure.network.LoadBalancerDriver;
import dev.fallow.cloud.azure.network.NetworkTypes;
import dev.fallow.cloud.azure.network.PublicIpDriver;
import dev.fallow.cloud.azure.storage.DiskDriver;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.money.Charge;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.ActionPlan;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Setting;
import dev.fallow.model.resource.Step;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.wire.Json;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Autoscale pulls a set's capacity back into its profile's range, so for an autoscaled set the driver changes the
 * profiles.
 */
public final class ScaleSetDriver implements AzureDriver {
    public static final ArmType TYPE = ArmType.of(
                    "Microsoft.Compute/virtualMachineScaleSets", "2025-04-01", "scale sets")
            .withOperationsIn("operations", "diskOperations");
    /** A Flexible set's machines are ordinary ones. A set that another service owns is held whatever its machines say. */
    private static final ArmType MACHINES = TYPE.child("virtualMachines", "scale sets' machines")
            .with(ArmType.Quirk.LISTS_STATUS_IF_ASKED)
            .readBy(TYPE.may("virtualMachines/read"), TYPE.may("virtualMachines/instanceView/read"))
            .onlyUnder((set, inventory) ->
                    !set.text("/properties/orchestrationMode").equalsIgnoreCase("Flexible")
                            && ServiceOwners.of(set, inventory).isEmpty());

    /** Azure checks the writer's right to use all that a profile of machines refers to, even if that does not change. */
    static final List<String> PROFILE_RIGHTS = List.of(
            NetworkTypes.VIRTUAL_NETWORK.may("subnets/join/action"),
            LoadBalancerDriver.TYPE.may("backendAddressPools/join/action"),
            LoadBalancerDriver.TYPE.may("inboundNatPools/join/action"),
            LoadBalancerDriver.TYPE.may("probes/join/action"),
            "Microsoft.Network/applicationGateways/backendAddressPools/join/action",
            "Microsoft.Network/applicationSecurityGroups/joinIpConfiguration/action",
            "Microsoft.Network/networkSecurityGroups/join/action",
            PublicIpDriver.JOIN_PREFIX,
            "Microsoft.Compute/galleries/images/versions/read",
            "Microsoft.Compute/images/read",
            DiskDriver.READ_ENCRYPTION_SETS);

    private static final String CAPACITY = "capacity";
    private static final List<String> BOUNDS = List.of("minimum", "default", "maximum");

    @Override
    public Kind.Builder declare() {
        return Kind.named("azure.scale-set", "scale set")
                .traits(Kind.Trait.SHRINKS, Kind.Trait.CAPPED)
                .facts(
                        VmSize.NAME_FACT,
                        VmSize.GPU_FACT,
                        Fact.integer("cores", "Virtual CPUs of its largest machine"),
                        Fact.integer("nodes", "How many machines it has"),
                        Fact.flag("spot", "Whether they run on Spot capacity"),
                        Fact.flag("autoscaled", "Whether an autoscale setting governs it"))
                .sizedBy("size", "cores", "spot");
    }

    /** An average over the set would hide its one busy machine. */
    @Override
    public List<AzureMetric> metrics() {
        return List.of(AzureMetric.maximum(Metric.CPU, VmDriver.PERCENTAGE_CPU), VmDriver.NETWORK);
    }

    @Override
    public Operations<ArmDocument, String> operations() {
        return new Operations<ArmDocument, String>()
                .adjusts(
                        Action.SCALE,
                        Stream.concat(
                                        Stream.of(TYPE.may("write"), Autoscale.TYPE.may("write")),
                                        PROFILE_RIGHTS.stream())
                                .toList(),
                        ScaleSetDriver::scale);
    }

    @Override
    public List<ArmCall> calls() {
        return List.of(ArmCall.UPDATE);
    }

    @Override
    public List<String> identity() {
        return List.of("/properties/uniqueId", "/properties/timeCreated");
    }

    @Override
    public List<String> savedFields() {
        return List.of("/properties/orchestrationMode", "/properties/virtualMachineProfile/priority");
    }

    @Override
    public ArmType type() {
        return TYPE;
    }

    @Override
    public List<ArmType> referringTypes() {
        return List.of(Autoscale.TYPE, FleetDriver.TYPE, FleetDriver.SETS, VmDriver.TYPE, MACHINES);
    }

    @Override
    public List<ArmType> memberTypes() {
        return List.of(VmDriver.TYPE, MACHINES, Autoscale.TYPE);
    }

    @Override
    public boolean dependsOn(ArmId set, ArmDocument parent, AzureInventory inventory) {
        return parent.id().isA(TYPE) ? parent.id().equals(set) : AzureDriver.super.dependsOn(set, parent, inventory);
    }

    @Override
    public ArmDocument adjusted(ArmDocument set, AzureInventory inventory) {
        return autoscale(set, inventory).stream().findFirst().orElse(set);
    }

    private static List<ArmDocument> autoscale(ArmDocument set, AzureInventory inventory) {
        return inventory
                .sharing(
                        Autoscale.TYPE,
                        "/properties/targetResourceUri",
                        set.id().key())
                .stream()
                .filter(setting -> setting.properties().path("enabled").asBoolean(true))
                .toList();
    }

    @Override
    public void describe(ArmDocument set, AzureInventory inventory, AzureDraft draft) {
        JsonNode machine = set.at("/properties/virtualMachineProfile");
        JsonNode capacity = set.at("/sku/capacity");
        VmSize size = VmSize.spelt(set.text("/sku/name"));
        List<ArmDocument> autoscale = autoscale(set, inventory);
        draft.size(size);
        draft.factIfGiven("nodes", capacity);
        draft.fact("spot", VmDriver.isSpot(machine));
        draft.fact("autoscaled", !autoscale.isEmpty());
        List<ArmDocument> machines = Stream.concat(
                        inventory
                                .sharing(
                                        VmDriver.TYPE,
                                        VmDriver.SCALE_SET,
                                        set.id().key())
                                .stream(),
                        inventory.partsOf(MACHINES, set).stream())
                .toList();
        // A Flexible set's machines need not be of its own size, and one that mixes sizes names none.
        List<VmSize> sizes = Stream.concat(Stream.of(size), machines.stream().map(VmDriver::size))
                .toList();
        Optional<Integer> cores =
                sizes.stream().flatMap(one -> one.cores().stream()).max(Comparator.naturalOrder());
        cores.ifPresent(most -> draft.fact("cores", most));
        sizes.stream()
                .flatMap(one -> one.unmeasured().stream())
                .findFirst()
                .or(() -> cores.isEmpty() ? Optional.of("The size of its machines is not known") : Optional.empty())
                .ifPresent(why -> draft.caution(Caution.Type.UNMEASURED, why));
        inventory.all(FleetDriver.SETS).stream()
                .filter(listed ->
                        FleetDriver.target(listed, TYPE).equals(set.id().key()))
                .findFirst()
                .ifPresent(listed -> draft.caution(
                        Caution.Type.MANAGED,
                        "It belongs to fleet " + listed.id().rootName()));
        draft.members(machines.stream()
                .sorted(Comparator.comparing(ArmDocument::name))
                .map(vm -> VmDriver.member(vm, inventory, false, List.of()))
                .toList());
        if (autoscale.size() > 1) {
            draft.unreadable("Several autoscale settings claim it");
        } else if (!autoscale.isEmpty()) {
            profileSettings(autoscale.get(0), draft);
        } else if (capacity.isIntegralNumber()) {
            draft.setting(new Setting(CAPACITY, Setting.Role.FLOOR, capacity.asLong()));
        }
        if (capacity.isIntegralNumber()) {
            draft.nodes(capacity.asLong());
            // The capacity counts deallocated machines, which do not bill.
            long deallocated = machines.stream()
                    .filter(vm -> VmDriver.powerOf(vm) == PowerState.STOPPED)
                    .count();
            draft.charges(new Charge(
                    VmDriver.meter(set.region(), size, machine), Math.max(0, capacity.asLong() - deallocated)));
        }
    }

    private static void profileSettings(ArmDocument autoscale, AzureDraft draft) {
        JsonNode profiles = autoscale.properties().path("profiles");
        for (int i = 0; i < profiles.size(); i++) {
            for (String bound : BOUNDS) {
                Long value = Longs.tryParse(
                        profiles.get(i).path(CAPACITY).path(bound).asText());
                Setting.Role ceiling =
                        profiles.get(i).path("rules").isEmpty() ? Setting.Role.PINNED_CEILING : Setting.Role.CEILING;
                if (value == null) {
                    draft.unreadable("Its autoscale setting cannot be read");
                } else {
                    draft.setting(new Setting(
                            setting(profiles, i, bound),
                            bound.equals("maximum") ? ceiling : Setting.Role.FLOOR,
                            String.valueOf(i),
                            value,
                            0,
                            null));
                }
            }
        }
    }

    /** By name, so that a restore still finds its profile after they are reordered. Names can repeat. */
    private static String setting(JsonNode profiles, int index, String bound) {
        String name = profiles.get(index).path("name").asText();
        long earlier = IntStream.range(0, index)
                .filter(i -> profiles.get(i).path("name").asText().equals(name))
                .count();
        return bound + " in profile '" + name + "'" + (earlier == 0 ? "" : " " + (earlier + 1));
    }

    private static List<Step> scale(Intent intent, ArmDocument document, Instant now) {
        ActionPlan plan = intent.verdict().plan();
        ObjectNode body = Json.object();
        if (document.id().isA(TYPE)) {
            body.set(
                    "sku",
                    document.json()
                            .path("sku")
                            .<ObjectNode>deepCopy()
                            .put(
                                    CAPACITY,
                                    plan.target(
                                            CAPACITY,
                                            document.at("/sku/capacity").asLong())));
        } else {
            // Send the whole setting, because a patch that leaves out "enabled" turns it off.
            ObjectNode properties = document.properties().deepCopy();
            JsonNode profiles = properties.path("profiles");
            for (int i = 0; i < profiles.size(); i++) {
                ObjectNode capacity = (ObjectNode) profiles.get(i).path(CAPACITY);
                for (String bound : BOUNDS) {
                    capacity.put(
                            bound,
                            String.valueOf(plan.target(
                                    setting(profiles, i, bound),
                                    capacity.path(bound).asLong())));
                }
                // Azure refuses a default below the minimum, which an owner's edit could otherwise leave.
                capacity.put(
                        "default",
                        String.valueOf(Math.max(
                                capacity.path("default").asLong(),
                                capacity.path("minimum").asLong())));
            }
            body.set("properties", properties);
        }
        return List.of(ArmCall.UPDATE.on(document, body));
    }
}
