package dev.fallow.cloud.azure.storage;

import static java.util.Objects.requireNonNull;

import com.azure.core.http.HttpMethod;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Operations;
import dev.fallow.cloud.azure.ArmCall;
import dev.fallow.cloud.azure.AzureDraft;
import dev.fallow.cloud.azure.AzureDriver;
import dev.fallow.cloud.azure.AzureInventory;
import dev.fallow.cloud.azure.billing.Meters;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.compute.VmDriver;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.money.Charge;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Caution;
import dev.fallow.model.resource.Fact;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.Protection;
import dev.fallow.model.resource.Step;
import dev.fallow.wire.Json;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

public final class DiskDriver implements AzureDriver {
    public static final String KIND = "azure.disk";
    public static final ArmType TYPE = ArmType.of("Microsoft.Compute/disks", "2025-01-02", "disks")
            .withOperationsIn("operations", "diskOperations")
            .with(ArmType.Quirk.NUMEROUS, ArmType.Quirk.ATTACHED_THROUGH_MANAGED_BY);

    /** Azure requires this right for every write of a disk or snapshot that a customer's key encrypts. */
    public static final String READ_ENCRYPTION_SETS = "Microsoft.Compute/diskEncryptionSets/read";

    private static final Duration SNAPSHOT_KEPT = Duration.ofDays(30);
    private static final int MOST_TAGS = 50;

    /** Copied, so that the snapshot is no easier to read or export than the disk was. */
    private static final List<String> SAFEGUARDS =
            List.of("encryption", "networkAccessPolicy", "diskAccessId", "publicNetworkAccess", "dataAccessAuthMode");

    private static final List<String> RECREATED = Stream.concat(
                    SAFEGUARDS.stream(),
                    Stream.of(
                            "diskSizeGB",
                            "osType",
                            "hyperVGeneration",
                            "tier",
                            "maxShares",
                            "burstingEnabled",
                            "securityProfile",
                            "purchasePlan",
                            "diskIOPSReadWrite",
                            "diskMBpsReadWrite",
                            "diskIOPSReadOnly",
                            "diskMBpsReadOnly",
                            "supportedCapabilities",
                            "supportsHibernation",
                            "optimizedForFrequentAttach"))
            .toList();
    private static final ArmCall SNAPSHOT = new ArmCall(
            "snapshot",
            HttpMethod.PUT,
            "",
            "",
            back -> back.made(snapshot -> snapshot.text("/properties/creationData/sourceResourceId")
                    .equalsIgnoreCase(back.intent().subject().id())));

    @Override
    public Kind.Builder declare() {
        return Kind.named(KIND, "disk")
                .traits(Kind.Trait.ATTACHABLE)
                .facts(
                        Fact.text("sku", "Such as `Premium_LRS`"),
                        Fact.integer("sizeGb", "Provisioned size in GiB"),
                        Fact.text("state", "Such as `Unattached`, `Attached` or `Reserved`"),
                        Fact.text(
                                "cheaperSku",
                                "For a premium disk of a deallocated machine, the cheaper type that it could have until the machine starts. Otherwise it is empty."))
                .sizedBy("sku", "sizeGb");
    }

    @Override
    public Operations<ArmDocument, String> operations() {
        return new Operations<ArmDocument, String>()
                .deletes(
                        List.of(
                                TYPE.may("delete"),
                                TYPE.may("write"),
                                TYPE.may("beginGetAccess/action"),
                                READ_ENCRYPTION_SETS,
                                "Microsoft.Compute/diskAccesses/read",
                                SnapshotDriver.TYPE.may("read"),
                                SnapshotDriver.TYPE.may("write"),
                                SnapshotDriver.TYPE.may("beginGetAccess/action")),
                        DiskDriver::snapshotAndDelete,
                        DiskDriver::recreate);
    }

    @Override
    public List<ArmCall> calls() {
        return List.of(SNAPSHOT, ArmCall.DELETE, ArmCall.CREATE);
    }

    @Override
    public List<String> identity() {
        return List.of("/properties/uniqueId", "/properties/timeCreated");
    }

    @Override
    public List<String> savedFields() {
        return Stream.concat(
                        RECREATED.stream(), Stream.of("creationData/logicalSectorSize", "creationData/performancePlus"))
                .map(name -> "/properties/" + name)
                .toList();
    }

    @Override
    public ArmType type() {
        return TYPE;
    }

    @Override
    public List<ArmType> referringTypes() {
        return List.of(VmDriver.TYPE);
    }

    @Override
    public void describe(ArmDocument disk, AzureInventory inventory, AzureDraft draft) {
        String state = disk.text("/properties/diskState");
        JsonNode size = disk.properties().path("diskSizeGB");
        draft.factIfGiven("sku", disk.text("/sku/name"));
        draft.factIfGiven("state", state);
        draft.factIfGiven("sizeGb", size);
        disk.time("/properties/LastOwnershipUpdateTime")
                .or(() -> disk.time("/properties/lastOwnershipUpdateTime"))
                .ifPresent(draft::changedAt);

        draft.caution(
                Caution.Type.LOSS,
                "Its data, but only once the snapshot that Fallow takes first is deleted. Fallow keeps that for "
                        + Times.say(SNAPSHOT_KEPT));
        List<ArmDocument> users = inventory.referrers(disk);
        if (state.equalsIgnoreCase("Unattached") || disk.has("/managedBy") || !users.isEmpty()) {
            draft.usedBy(
                    disk,
                    List.of("/managedBy", "/managedByExtended", "/properties/shareInfo"),
                    users,
                    "Not attached to anything");
        } else if (state.isEmpty()) {
            draft.useUnknown("Azure did not say whether it is attached");
        } else {
            draft.inUse("In use: its state is " + state);
        }
        String cheaper = cheaperSku(disk);
        draft.fact("cheaperSku", cheaper);
        if (!cheaper.isEmpty()) {
            draft.caution(
                    Caution.Type.NOTE,
                    "Its machine is deallocated, so nothing uses its speed, and " + cheaper
                            + " would cost less. Change it back before the machine starts: a type can change only while it is deallocated, and only twice a day",
                    Action.REPORT);
        }
        Meters.disk(disk.region(), disk.text("/sku/name"), size.asInt(), disk.text("/properties/tier"))
                .ifPresent(meter -> draft.charges(new Charge(
                        meter,
                        BigDecimal.ONE,
                        false,
                        Meters.disk(disk.region(), cheaper, size.asInt(), "").orElse(null))));
    }

    /**
     * It keeps its redundancy. Ultra and Premium v2 disks cannot convert, shared and bursting ones would lose that, and a Standard HDD
     * would not do for an OS disk after 2028.
     */
    private static String cheaperSku(ArmDocument disk) {
        boolean convertible = disk.text("/properties/diskState").equalsIgnoreCase("Reserved")
                && disk.text("/sku/name").matches("Premium_[LZ]RS")
                && disk.at("/properties/maxShares").asInt() <= 1
                && !disk.at("/properties/burstingEnabled").asBoolean();
        return convertible ? disk.text("/sku/name").replace("Premium", "StandardSSD") : "";
    }

    private static List<Step> snapshotAndDelete(Intent intent, ArmDocument disk, Instant now) {
        String id = intent.subject().id();
        String name = "fallow-" + Ascii.truncate(disk.name(), 55, "") + "-" + intent.id();
        String snapshotId = id.substring(0, Words.lower(id).lastIndexOf("/disks/")) + "/snapshots/" + name;
        return List.of(SNAPSHOT.on(snapshotId, snapshot(disk, now)), ArmCall.DELETE.on(id, null));
    }

    @Override
    public Cloud.Aftermath aftermath(Intent intent, ArmDocument saved, ArmClient rest, Instant now) {
        return new Cloud.Aftermath(
                null,
                snapshotOf(intent),
                List.of(new Charge(
                        Meters.SNAPSHOT_GB,
                        saved.properties().path("diskSizeGB").asLong())));
    }

    private static String snapshotOf(Intent delete) {
        return requireNonNull(delete.work()).steps().get(0).target();
    }

    private static Step recreate(ObjectNode definition, Intent deleted) {
        ArmDocument saved = ArmDocument.of(definition);
        ObjectNode disk = ArmCall.withoutAssignedFields(definition);
        ObjectNode properties = disk.withObjectProperty("properties").retain(RECREATED);
        // Any other disk reports its performance too, but Azure refuses to have it set.
        if (!saved.text("/sku/name").matches("(?i)(Ultra|PremiumV2).*")) {
            properties.remove(
                    List.of("diskIOPSReadWrite", "diskMBpsReadWrite", "diskIOPSReadOnly", "diskMBpsReadOnly"));
        }
        ObjectNode creation = properties
                .putObject("creationData")
                .put("createOption", "Copy")
                .put("sourceResourceId", snapshotOf(deleted));
        saved.properties()
                .path("creationData")
                .propertyStream()
                .filter(field -> Set.of("logicalSectorSize", "performancePlus").contains(field.getKey()))
                .forEach(field -> creation.set(field.getKey(), field.getValue()));
        return ArmCall.CREATE.on(deleted.subject().id(), disk);
    }

    private static ObjectNode snapshot(ArmDocument disk, Instant now) {
        ObjectNode snapshot = Json.object().put("location", disk.region());
        if (disk.has("/extendedLocation")) {
            snapshot.set("extendedLocation", disk.json().get("extendedLocation"));
        }
        // The disk's tags carry its owner and cost centre over, and satisfy policies that require tags.
        ObjectNode tags = snapshot.putObject("tags");
        disk.json()
                .path("tags")
                .propertyStream()
                .filter(tag -> !tag.getKey().strip().equalsIgnoreCase(Protection.KEEP_TAG))
                .limit(MOST_TAGS - 1)
                .forEach(tag -> tags.set(tag.getKey(), tag.getValue()));
        // Add a day, because the disk may be deleted some hours after its snapshot is requested.
        tags.put(
                Protection.KEEP_TAG,
                LocalDate.ofInstant(now.plus(SNAPSHOT_KEPT), ZoneOffset.UTC)
                        .plusDays(1)
                        .toString());

        ObjectNode properties = snapshot.putObject("properties").put("incremental", true);
        properties.putObject("creationData").put("createOption", "Copy").put("sourceResourceId", disk.text("/id"));
        SAFEGUARDS.stream()
                .filter(name -> disk.has("/properties/" + name))
                .forEach(name -> properties.set(name, disk.properties().get(name)));
        return snapshot;
    }
}
