package dev.fallow.cloud.azure.compute;

import com.azure.core.http.HttpMethod;
import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Operations;
import dev.fallow.cloud.azure.ArmCall;
import dev.fallow.cloud.azure.AzureDraft;
import dev.fallow.cloud.azure.AzureDriver;
import dev.fallow.cloud.azure.AzureInventory;
import dev.fallow.cloud.azure.ServiceOwners;
import dev.fallow.cloud.azure.billing.Meters;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmId;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.metrics.AzureMetric;
import dev.fallow.cloud.azure.storage.DiskDriver;
import dev.fallow.model.CloudFailure;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.money.Charge;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Kinds;
import dev.fallow.model.resource.Member;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Step;
import dev.fallow.model.resource.Volume;
import dev.fallow.model.telemetry.Metric;
import dev.fallow.wire.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

public final class VmDriver implements AzureDriver {
    public static final ArmType TYPE = ArmType.of("Microsoft.Compute/virtualMachines", "2025-04-01", "virtual machines")
            .readBy("Microsoft.Compute/virtualMachines/read", "Microsoft.Compute/virtualMachines/instanceView/read")
            .withOperationsIn("operations", "diskOperations")
            .with(ArmType.Quirk.NUMEROUS, ArmType.Quirk.LISTS_STATUS_APART);
    static final AzureMetric NETWORK = AzureMetric.bytes(Metric.NETWORK, "Network In Total", "Network Out Total");
    static final String PERCENTAGE_CPU = "Percentage CPU";
    static final List<AzureMetric> WORK = List.of(AzureMetric.average(Metric.CPU, PERCENTAGE_CPU), NETWORK);
    private static final String KIND = "azure.vm";
    /** Powering off would leave the machine billing. */
    private static final ArmCall DEALLOCATE = ArmCall.stopping("deallocate");

    /** It keeps the memory, and bills as a deallocation does. A plain start resumes it. */
    private static final ArmCall HIBERNATE =
            new ArmCall("hibernate", HttpMethod.POST, DEALLOCATE.suffix(), "&hibernate=true", DEALLOCATE.readBack());

    private static final ArmCall GROW = new ArmCall(
            "grow",
            HttpMethod.PATCH,
            "",
            "",
            back -> back.made(disk -> disk.properties().path("diskSizeGB").asLong()
                    >= back.intent().changes().get(0).to()));

    static final String SCALE_SET = "/properties/virtualMachineScaleSet/id";
    private static final String POWER_PREFIX = "powerstate/";

    /** A Launch fleet names its machines prefix_id_index, and nothing else identifies them as its own. */
    private static final Pattern LAUNCHED = Pattern.compile("(.+_(?=[a-f]*\\d)[0-9a-f]{6,})_\\d+");

    @Override
    public Kind.Builder declare() {
        return Kind.named(KIND, "virtual machine")
                .traits(Kind.Trait.POWERED, Kind.Trait.HOSTS_AGENT)
                .facts(
                        VmSize.NAME_FACT,
                        Fact.integer("cores", "Virtual CPUs, as the size's name gives them"),
                        VmSize.GPU_FACT,
                        Fact.text("os", "`linux` or `windows`"),
                        Fact.flag("spot", "Whether it runs on Spot capacity"),
                        Fact.text(
                                "power",
                                "`running`, `powered-off` (still billed), `stopped`, `starting` or `stopping`"),
                        Fact.text(
                                "fleetLaunch",
                                "For a machine whose name shows that a Launch fleet made it, that launch. Otherwise it is empty."))
                .facts(VmResizing.FACTS)
                .sizedBy("size", "cores", "spot")
                // Azure gives a disk's own tags only with the disk, and not with its machine.
                .alsoListsFor(Action.GROW_DISK, DiskDriver.KIND);
    }

    @Override
    public List<AzureMetric> metrics() {
        return Stream.concat(WORK.stream(), VmResizing.METRICS.stream()).toList();
    }

    @Override
    public Operations<ArmDocument, String> operations() {
        return new Operations<ArmDocument, String>()
                .stops(
                        List.of(TYPE.may("deallocate/action"), TYPE.may("start/action")),
                        (intent, vm, now) -> List.of((hibernates(vm) ? HIBERNATE : DEALLOCATE)
                                .on(intent.subject().id(), null)),
                        ArmCall.START.alone())
                .adjusts(Action.RESIZE, List.of(TYPE.may("write")), VmResizing::plan)
                .irreversibly(
                        Action.GROW_DISK,
                        List.of(
                                DiskDriver.TYPE.may("read"),
                                DiskDriver.TYPE.may("write"),
                                DiskDriver.READ_ENCRYPTION_SETS),
                        VmDriver::grow);
    }

    @Override
    public List<ArmCall> calls() {
        return List.of(DEALLOCATE, HIBERNATE, ArmCall.START, GROW, VmResizing.RESIZE);
    }

    @Override
    public List<String> identity() {
        return List.of("/properties/vmId", "/properties/timeCreated");
    }

    @Override
    public List<String> savedFields() {
        return List.of(
                "/properties/hardwareProfile",
                "/properties/storageProfile/osDisk",
                "/properties/storageProfile/dataDisks",
                "/properties/priority",
                "/properties/licenseType");
    }

    @Override
    public ArmType type() {
        return TYPE;
    }

    @Override
    public String readQuery() {
        return "&$expand=instanceView";
    }

    @Override
    public void describe(ArmDocument vm, AzureInventory inventory, AzureDraft draft) {
        PowerState power = power(vm);
        VmSize size = size(vm);
        String os = Words.lower(vm.text("/properties/storageProfile/osDisk/osType"));
        Matcher launched = LAUNCHED.matcher(Words.lower(vm.name()));
        draft.power(power);
        draft.size(size);
        draft.factIfGiven("os", os);
        draft.fact("spot", isSpot(vm.properties()));
        draft.fact("fleetLaunch", launched.matches() && !vm.has(SCALE_SET) ? launched.group(1) : "");
        size.cores().ifPresent(cores -> draft.fact("cores", cores));
        if (size.name().isEmpty()) {
            draft.unreadable("Azure did not give its size");
        }
        lastOperation(vm).ifPresent(draft::changedAt);
        cautions(vm, size, draft);
        VmResizing.describe(vm, size, draft);
        draft.volumes(vm.at("/properties/storageProfile/dataDisks")
                .valueStream()
                .flatMap(disk -> volume(vm, disk, inventory, draft).stream())
                .toList());

        if (power == PowerState.STOPPED) {
            draft.charges();
        } else if (!os.isEmpty() && !isOnDedicatedHost(vm)) {
            draft.charges(new Charge(meter(vm.region(), size, vm.properties()), 1));
        }
    }

    /** A disk in use cannot cross 4 TiB, except Ultra and Premium v2. The OS disk cannot grow in use at all. */
    private static Optional<Volume> volume(ArmDocument vm, JsonNode disk, AzureInventory inventory, AzureDraft draft) {
        String id = disk.at("/managedDisk/id").asText();
        String sku = disk.at("/managedDisk/storageAccountType").asText();
        int size = disk.path("diskSizeGB").asInt();
        if (size <= 0 || ArmId.parse(id).isEmpty() || !disk.path("lun").isIntegralNumber()) {
            return Optional.empty();
        }
        Optional<ArmDocument> itself = inventory.ifAtHand(DiskDriver.TYPE, ArmId.of(id));
        String name = id.substring(id.lastIndexOf('/') + 1);
        List<Volume.Band> bands = IntStream.rangeClosed(2, 15)
                .map(power -> 1 << power)
                .filter(gb -> gb >= size)
                .limit(4)
                .boxed()
                .flatMap(gb -> Meters.disk(vm.region(), sku, gb, "")
                        .map(meter -> new Volume.Band(gb, List.of(new Charge(meter, 1)), null))
                        .stream())
                .toList();
        return Optional.of(new Volume(
                id,
                name,
                "lun" + disk.path("lun").asInt(),
                size,
                size > 4_096 || sku.matches("(?i)(Ultra|PremiumV2).*") ? 32_767 : 4_095,
                itself.flatMap(known -> whyNotToGrow(known, inventory))
                        .map(why -> "Disk " + name + " " + why)
                        .orElse(null),
                bands,
                false,
                itself.map(known -> new Volume.Surroundings(draft.placeOf(known), inventory.protection(known)))
                        .orElse(null)));
    }

    private static Optional<String> whyNotToGrow(ArmDocument disk, AzureInventory inventory) {
        return disk.properties().path("maxShares").asInt() > 1
                ? Optional.of("is shared, so it cannot grow while it is in use")
                : ServiceOwners.of(disk, inventory).map(owner -> "belongs to " + owner);
    }

    static VmSize size(ArmDocument vm) {
        // A Uniform scale set's machine may name its size only as its SKU.
        return VmSize.spelt(vm.at("/properties/hardwareProfile/vmSize").asText(vm.text("/sku/name")));
    }

    /** @param machine a machine's properties, or a scale set's profile for its machines */
    static boolean isSpot(JsonNode machine) {
        return Set.of("spot", "spotplus", "low")
                .contains(Words.lower(machine.path("priority").asText()));
    }

    /** With Hybrid Benefit the licence is the customer's own, and a Windows machine bills at the Linux rate. */
    static Charge.Meter meter(String region, VmSize size, JsonNode machine) {
        boolean windows = machine.at("/storageProfile/osDisk/osType").asText().equalsIgnoreCase("Windows");
        return Meters.vm(
                region,
                size.name(),
                windows && !Words.lower(machine.path("licenseType").asText()).startsWith("windows_"),
                isSpot(machine) ? Meters.SPOT : "");
    }

    static Member member(ArmDocument vm, AzureInventory inventory, boolean weighsItsCores, List<Caution> known) {
        VmSize size = size(vm);
        List<Caution> cautions = new ArrayList<>(known);
        size.unmeasured().ifPresent(why -> cautions.add(new Caution(Caution.Type.UNMEASURED, why, null)));
        List<String> locks = inventory.protection(vm).locks();
        if (locks == null || !locks.isEmpty()) {
            cautions.add(new Caution(Caution.Type.FUTILE, "It is locked", null));
        }
        if (vm.properties().path("protectionPolicy").valueStream().anyMatch(JsonNode::asBoolean)) {
            cautions.add(new Caution(Caution.Type.FUTILE, "It is protected from scale-in", null));
        }
        Long cores = size.cores().map(Long::valueOf).orElse(null);
        return new Member(
                vm.text("/id"),
                vm.json().path("name").asText(vm.name()),
                Kinds.named(KIND),
                vm.region(),
                isSpot(vm.properties()),
                weighsItsCores && cores != null ? cores : 1,
                cores,
                vm.createdAt().orElse(null),
                vm.tags().orElse(null),
                cautions,
                new Charge(meter(vm.region(), size, vm.properties()), 1),
                null);
    }

    private static void cautions(ArmDocument vm, VmSize size, AzureDraft draft) {
        size.unmeasured().ifPresent(why -> draft.caution(Caution.Type.UNMEASURED, why));
        if (vm.has("/properties/storageProfile/osDisk/diffDiskSettings")) {
            draft.caution(Caution.Type.FUTILE, "It has an ephemeral OS disk, so it cannot be deallocated", Action.STOP);
        }
        if (isOnDedicatedHost(vm)) {
            draft.caution(Caution.Type.FUTILE, "Its dedicated host bills whether or not it runs", Action.STOP);
        }
        if (vm.has("/properties/capacityReservation/capacityReservationGroup/id")) {
            draft.caution(Caution.Type.FUTILE, "Its capacity reservation bills whether or not it runs", Action.STOP);
        }
        if (size.hasLocalDataDisks()) {
            draft.caution(Caution.Type.NEEDS_APPROVAL, "Deallocating wipes its local NVMe disks", Action.STOP);
        }
        draft.caution(
                Caution.Type.LOSS,
                "What is " + (hibernates(vm) ? "" : "in memory or ")
                        + "on its temporary disk, and any dynamic public IP address",
                Action.STOP);
    }

    /** A machine that was shut down from inside has no memory to keep, and no guest to write it. */
    private static boolean hibernates(ArmDocument vm) {
        return vm.at("/properties/additionalCapabilities/hibernationEnabled").asBoolean()
                && powerOf(vm) != PowerState.POWERED_OFF;
    }

    private static boolean isOnDedicatedHost(ArmDocument vm) {
        return vm.has("/properties/host/id") || vm.has("/properties/hostGroup/id");
    }

    @Override
    public PowerState power(ArmDocument vm) {
        return powerOf(vm);
    }

    /** A direct read gives a list of statuses, and the index gives one code. */
    static PowerState powerOf(ArmDocument vm) {
        String code = Stream.concat(
                        statuses(vm).map(status -> status.path("code").asText()),
                        Stream.of(vm.text("/properties/extended/instanceView/powerState/code")))
                .map(Words::lower)
                .filter(text -> text.startsWith(POWER_PREFIX))
                .findFirst()
                .orElse(POWER_PREFIX);
        return switch (code.substring(POWER_PREFIX.length())) {
            case "running" -> PowerState.RUNNING;
            case "stopped" -> PowerState.POWERED_OFF;
            case "deallocated" -> PowerState.STOPPED;
            case "starting" -> PowerState.STARTING;
            case "stopping", "deallocating" -> PowerState.STOPPING;
            default -> PowerState.UNKNOWN;
        };
    }

    /** Every start moves this time, so it shows a restart that fell between two polls. */
    private static Optional<Instant> lastOperation(ArmDocument vm) {
        return statuses(vm)
                .filter(status -> status.path("code").asText().equalsIgnoreCase("ProvisioningState/succeeded"))
                .flatMap(status -> Times.parseSince(status.path("time").asText()).stream())
                .findFirst();
    }

    private static Stream<JsonNode> statuses(ArmDocument vm) {
        return vm.at("/properties/instanceView/statuses").valueStream();
    }

    private static List<Step> grow(Intent intent, ArmDocument vm, Instant now) {
        return intent.changes().stream()
                .map(change -> GROW.on(
                        change.setting(),
                        Json.object().set("properties", Json.object().put("diskSizeGB", change.to()))))
                .toList();
    }

    @Override
    public boolean hasGuestLogs() {
        return true;
    }

    @Override
    public Cloud.Aftermath aftermath(Intent intent, ArmDocument saved, ArmClient rest, Instant now) {
        try {
            return intent.action() == Action.STOP
                    ? Cloud.Aftermath.stoppedAnywayAt(OwnSchedules.ofMachine(rest, intent.subject(), now))
                    : Cloud.Aftermath.NONE;
        } catch (CloudFailure e) {
            // An auto-shutdown is daily, so one that cannot be read would have come within a day.
            return Cloud.Aftermath.stoppedAnywayAt(Optional.of(now.plus(Duration.ofDays(1))));
        }
    }
}
