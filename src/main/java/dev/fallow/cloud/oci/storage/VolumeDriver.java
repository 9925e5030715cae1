package dev.fallow.cloud.oci.storage;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Operations;
import dev.fallow.cloud.Read;
import dev.fallow.cloud.oci.LifecycleStates;
import dev.fallow.cloud.oci.OciCall;
import dev.fallow.cloud.oci.OciDraft;
import dev.fallow.cloud.oci.OciDriver;
import dev.fallow.cloud.oci.OciDrivers;
import dev.fallow.cloud.oci.OciInventory;
import dev.fallow.cloud.oci.OciReadBack;
import dev.fallow.cloud.oci.PlanInput;
import dev.fallow.cloud.oci.billing.PriceTable;
import dev.fallow.cloud.oci.client.Grant;
import dev.fallow.cloud.oci.client.OciClient;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.client.Service;
import dev.fallow.cloud.oci.compute.InstanceDriver;
import dev.fallow.cloud.oci.compute.PoolDriver;
import dev.fallow.model.CloudFailure;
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
import dev.fallow.wire.Urls;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Block and boot volumes. A volume's state is AVAILABLE whether or not it is attached, so the driver reads the
 * attachments.
 */
public final class VolumeDriver implements OciDriver {
    public static final OciType BLOCK = new OciType(Service.CORE, "volumes", "volume", "inspect volumes")
            .madeByKubernetesIf(volume -> Words.lower(volume.name()).matches("(csi|pvc).*"));
    public static final OciType ATTACHMENT = new OciType(
                    Service.CORE, "volumeAttachments", "volumeattachment", "inspect volume-attachments")
            .with(OciType.Quirk.MUST_BE_EXPORTED)
            .knownBy("instanceId", "volumeId")
            .exportedWith("volumeId", "lifecycleState");
    private static final OciType BOOT = new OciType(Service.CORE, "bootVolumes", "bootvolume", "inspect volumes");
    private static final OciType BOOT_ATTACHMENT = new OciType(
                    Service.CORE, "bootVolumeAttachments", "bootvolumeattachment", "inspect volume-attachments")
            .with(OciType.Quirk.MUST_BE_EXPORTED, OciType.Quirk.LISTED_BY_DOMAIN)
            .knownBy("instanceId", "bootVolumeId")
            .exportedWith("bootVolumeId", "lifecycleState");
    private static final OciType BLOCK_BACKUP =
            new OciType(Service.CORE, "volumeBackups", "volumebackup", "inspect volume-backups");
    private static final OciType BOOT_BACKUP =
            new OciType(Service.CORE, "bootVolumeBackups", "bootvolumebackup", "inspect boot-volume-backups");
    /** Its target is the volume that is copied. */
    private static final OciCall BACKUP = OciCall.making(
            "backup",
            VolumeDriver::backupType,
            back -> OciReadBack.made(backups(
                    back.api(),
                    back.step().target(),
                    back.intent().subject().place().groupId(),
                    backupName(back.intent()))));

    private static final OciCall RESTORE = OciCall.CREATE.withBody(VolumeDriver::withBackupId);

    public static final long USUAL_VPUS = 10;

    private static final Duration BACKUP_KEPT = Duration.ofDays(30);
    private static final int MOST_FREEFORM_TAGS = 10;
    private static final String POLICY_FAILURE = "backupPolicyFailure";

    @Override
    public Kind.Builder declare() {
        return Kind.named("oci.volume", "volume")
                .traits(Kind.Trait.ATTACHABLE, Kind.Trait.DETACHES_UNDATED)
                .facts(
                        STATE,
                        Fact.flag("boot", "Whether it is a boot volume"),
                        Fact.integer("sizeGb", "Provisioned size in GB"),
                        Fact.integer("vpusPerGb", "Its performance level"))
                .sizedBy("sizeGb");
    }

    @Override
    public Operations<PlanInput, Grant> operations() {
        return new Operations<PlanInput, Grant>()
                .deletes(
                        List.of(
                                Grant.manage(
                                        "volume-family",
                                        "VOLUME_WRITE",
                                        "VOLUME_CREATE",
                                        "VOLUME_DELETE",
                                        "VOLUME_BACKUP_CREATE",
                                        "VOLUME_BACKUP_INSPECT",
                                        "VOLUME_BACKUP_READ",
                                        "BOOT_VOLUME_BACKUP_CREATE",
                                        "BOOT_VOLUME_BACKUP_INSPECT",
                                        "BOOT_VOLUME_BACKUP_READ"),
                                new Grant("inspect backup-policies", List.of()),
                                Grant.manage(
                                        "backup-policy-assignments",
                                        "BACKUP_POLICY_ASSIGNMENT_INSPECT",
                                        "BACKUP_POLICY_ASSIGNMENT_CREATE")),
                        VolumeDriver::backUpAndDelete,
                        VolumeDriver::recreate);
    }

    @Override
    public List<OciCall> calls() {
        return List.of(BACKUP, OciCall.DELETE, RESTORE);
    }

    @Override
    public List<String> savedFields() {
        return List.of(
                "/sizeInGBs",
                "/vpusPerGB",
                "/kmsKeyId",
                "/backupPolicyId",
                "/clusterPlacementGroupId",
                "/isReservationsEnabled",
                "/autotunePolicies");
    }

    @Override
    public List<OciType> types() {
        return List.of(BLOCK, BOOT);
    }

    @Override
    public List<OciType> referringTypes() {
        return List.of(ATTACHMENT, BOOT_ATTACHMENT, InstanceDriver.TYPE, PoolDriver.CONFIGURATION);
    }

    @Override
    public OciDocument withDetails(OciDocument volume, OciClient api) {
        ObjectNode json = volume.json().deepCopy();
        Read.of(() -> api.list(
                        Service.CORE,
                        volume.region(),
                        "/volumeBackupPolicyAssignments?assetId=" + Urls.escaped(volume.id())))
                .handle(
                        assignments -> assignments.forEach(
                                assignment -> json.set("backupPolicyId", assignment.get("policyId"))),
                        failure -> json.put(POLICY_FAILURE, failure.reason()));
        return new OciDocument(volume.type(), volume.region(), json, volume.etag());
    }

    @Override
    public void describe(OciDocument volume, OciInventory inventory, OciDraft draft) {
        boolean boot = volume.type().equals(BOOT);
        draft.fact("boot", boot);
        draft.fact("vpusPerGb", volume.at("/vpusPerGB").asLong(USUAL_VPUS));
        if (sizeGb(volume) > 0) {
            draft.fact("sizeGb", sizeGb(volume));
            draft.charges(charges(volume));
        }
        draft.caution(
                Caution.Type.LOSS,
                "Its OCID, but none of its data, as long as nobody deletes the backup that Fallow takes first");
        if (volume.has("/" + POLICY_FAILURE)) {
            draft.caution(
                    Caution.Type.FUTILE,
                    "Its backup policy cannot be read, so an undo could not put that back: "
                            + volume.text("/" + POLICY_FAILURE),
                    Action.DELETE);
        }
        if (isFilling(volume)) {
            draft.caution(Caution.Type.CHANGING, "It is still being filled from its source");
        }
        // A boot volume that is being rescued is attached as a data volume.
        List<OciDocument> attachments = Stream.concat(
                        inventory.naming(ATTACHMENT, "volumeId", volume).stream(),
                        boot ? inventory.naming(BOOT_ATTACHMENT, "bootVolumeId", volume).stream() : Stream.empty())
                .toList();
        attachments.stream()
                .flatMap(attachment -> attachment.createdAt().stream())
                .max(Comparator.naturalOrder())
                .ifPresent(draft::changedAt);
        Stream<Stream<String>> users = Stream.of(
                attachments.stream()
                        .filter(attachment -> !attachment.state().equals("DETACHED"))
                        .map(attachment -> "instance " + attachment.text("/instanceId")),
                attachments.stream()
                        .filter(attachment -> isAwaitedBack(attachment, inventory))
                        .map(attachment ->
                                "instance " + attachment.text("/instanceId") + ", which has no other boot volume"),
                Stream.of(idField(volume.type()), "id")
                        .flatMap(field -> inventory.naming(PoolDriver.CONFIGURATION, field, volume).stream())
                        .map(configuration -> "instance configuration " + configuration.name()),
                Stream.of("its volume group").filter(any -> volume.has("/volumeGroupId")),
                Stream.of("its replica")
                        .filter(any -> volume.has("/blockVolumeReplicas") || volume.has("/bootVolumeReplicas")),
                inventory.naming(volume.type(), "id", volume).stream()
                        .filter(clone -> !clone.id().equals(volume.id()) && isFilling(clone))
                        .map(clone -> "its clone " + clone.name()));
        draft.usedBy(users.flatMap(some -> some), "Not attached to anything");
    }

    /** A boot volume is detached to repair or copy it, and its instance cannot start until it is back. */
    private static boolean isAwaitedBack(OciDocument attachment, OciInventory inventory) {
        String instance = attachment.text("/instanceId");
        return attachment.type().equals(BOOT_ATTACHMENT)
                && inventory.naming(BOOT_ATTACHMENT, "instanceId", instance, attachment.region()).stream()
                        .allMatch(any -> any.state().equals("DETACHED"))
                && inventory.find(InstanceDriver.TYPE, instance, attachment).isPresent();
    }

    private static boolean isFilling(OciDocument volume) {
        return !volume.at("/isHydrated").asBoolean(true);
    }

    /** Zero where OCI does not say. */
    public static long sizeGb(OciDocument volume) {
        return volume.at("/sizeInGBs").asLong(volume.at("/sizeInMBs").asLong() / 1_024);
    }

    /** A detached volume that tunes itself bills at the level that it has dropped to. */
    public static List<Charge> charges(OciDocument volume) {
        return PriceTable.storage(
                sizeGb(volume),
                volume.at("/autoTunedVpusPerGB").asLong(volume.at("/vpusPerGB").asLong(USUAL_VPUS)));
    }

    /** The field by which attachments and backups name a volume of this type. */
    private static String idField(OciType type) {
        return type.equals(BOOT) ? "bootVolumeId" : "volumeId";
    }

    private static OciType backupType(OciType type) {
        return type.equals(BOOT) ? BOOT_BACKUP : BLOCK_BACKUP;
    }

    /** The backups of one volume that have this name. */
    private static List<OciDocument> backups(OciClient api, String volume, String compartment, String name) {
        OciType source = OciDrivers.knownType(volume);
        OciType type = backupType(source);
        String region = api.account().regionOf(volume);
        return api
                .list(
                        type.service(),
                        region,
                        type.path() + "?compartmentId=" + Urls.escaped(compartment) + "&displayName="
                                + Urls.escaped(name))
                .stream()
                .map(row -> new OciDocument(type, region, row, null))
                .filter(backup -> backup.name().equals(name)
                        && backup.text("/" + idField(source)).equals(volume))
                .toList();
    }

    /** Planning makes no calls, so the backup's name is replaced by its id only when the call is sent. */
    private static Optional<String> withBackupId(OciClient api, Step step) {
        ObjectNode body = Json.read(requireNonNull(step.body()), ObjectNode.class);
        ObjectNode source = body.withObjectProperty("sourceDetails");
        String name = source.remove("displayName").asText();
        source.put(
                "id",
                backups(api, step.target(), body.path("compartmentId").asText(), name).stream()
                        .filter(LifecycleStates::isWell)
                        .findFirst()
                        .orElseThrow(() -> new CloudFailure("its backup, " + name + ", is no longer there"))
                        .id());
        return Optional.of(body.toString());
    }

    @Override
    public Cloud.Aftermath aftermath(Intent intent, JsonNode saved) {
        return new Cloud.Aftermath(
                null,
                backupName(intent),
                List.of(PriceTable.backup(saved.path("sizeInGBs").asLong())));
    }

    /** OCI chooses a backup's id, so it is found again by this name. */
    private static String backupName(Intent delete) {
        return "fallow-" + Ascii.truncate(delete.subject().name(), 200, "") + "-" + delete.id();
    }

    private static List<Step> backUpAndDelete(Intent intent, PlanInput source, Instant now) {
        OciDocument volume = source.document();
        // The volume's tags carry its owner and cost centre over, and its key keeps the backup encrypted in the same
        // way.
        ObjectNode backup = volume.json()
                .<ObjectNode>deepCopy()
                .retain("definedTags", "kmsKeyId")
                .put(idField(volume.type()), volume.id())
                .put("type", "FULL")
                .put("displayName", backupName(intent));
        ObjectNode tags = backup.putObject("freeformTags");
        volume.at("/freeformTags")
                .propertyStream()
                .filter(tag -> !tag.getKey().equalsIgnoreCase(Protection.KEEP_TAG))
                .limit(MOST_FREEFORM_TAGS - 1)
                .forEach(tag -> tags.set(tag.getKey(), tag.getValue()));
        tags.put(
                Protection.KEEP_TAG,
                LocalDate.ofInstant(now.plus(BACKUP_KEPT), ZoneOffset.UTC)
                        .plusDays(1)
                        .toString());
        return List.of(BACKUP.on(volume.id(), backup, null), OciCall.DELETE.on(volume, null));
    }

    private static Step recreate(ObjectNode saved, Intent deleted) {
        boolean boot = OciDrivers.knownType(deleted.subject().id()).equals(BOOT);
        saved.retain(
                        "compartmentId",
                        "availabilityDomain",
                        "displayName",
                        "vpusPerGB",
                        "kmsKeyId",
                        "backupPolicyId",
                        "clusterPlacementGroupId",
                        "isReservationsEnabled",
                        "autotunePolicies",
                        "freeformTags",
                        "definedTags")
                .putObject("sourceDetails")
                .put("type", boot ? "bootVolumeBackup" : "volumeBackup")
                .put("displayName", backupName(deleted));
        return RESTORE.on(deleted.subject().id(), saved, null);
    }
}
