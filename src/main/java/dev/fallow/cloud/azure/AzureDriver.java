package dev.fallow.cloud.azure;

import dev.fallow.cloud.Cloud;
import dev.fallow.cloud.Driver;
import dev.fallow.cloud.azure.client.ArmClient;
import dev.fallow.cloud.azure.client.ArmDocument;
import dev.fallow.cloud.azure.client.ArmId;
import dev.fallow.cloud.azure.client.ArmType;
import dev.fallow.cloud.azure.metrics.AzureMetric;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.resource.PowerState;
import dev.fallow.model.resource.Resource;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The driver of one Azure kind. To add one, implement this and add a line to {@link AzureDrivers}. */
public interface AzureDriver extends Driver<ArmDocument, String> {
    /**
     * What emits a resource's metrics.
     *
     * @param filter picks the resource's own series, where the emitter has those of others too
     */
    record Emitter(String id, String namespace, @Nullable String filter) {}

    ArmType type();

    /** More than one where Azure offers the same thing under several types. */
    default List<ArmType> types() {
        return List.of(type());
    }

    /** The type of one of its resources. */
    default ArmType typeOf(ArmId id) {
        return types().stream().filter(id::isA).findFirst().orElse(type());
    }

    /**
     * Pointers to the fields that distinguish a resource from an earlier one of the same name. The first with a value
     * is used.
     */
    List<String> identity();

    /** Every call that its operations make. No other can be sent for its kind. */
    List<ArmCall> calls();

    @Override
    default List<AzureMetric> metrics() {
        return List.of();
    }

    /** The same metrics, under the names that one of its types gives them. */
    default List<AzureMetric> metricsIn(String namespace) {
        return metrics();
    }

    void describe(ArmDocument document, AzureInventory inventory, AzureDraft draft);

    /** The types that must be listed whole before this one can be judged. */
    default List<ArmType> referringTypes() {
        return List.of();
    }

    /** The referring types that hold its own machines and settings, which a repeated fresh check must read again. */
    default List<ArmType> memberTypes() {
        return List.of();
    }

    /** Whether a resource can be judged only with the children of this parent, where a referring type is listed by parent. */
    default boolean dependsOn(ArmId resource, ArmDocument parent, AzureInventory inventory) {
        return parent.id().type().equals(resource.type())
                ? parent.id().equals(resource)
                : parent.id().subscription().equals(resource.subscription());
    }

    /** What a direct read adds to its query. */
    default String readQuery() {
        return "";
    }

    /** Whether a document of its type is a resource of its kind. */
    default boolean accepts(ArmDocument document, AzureInventory inventory) {
        return true;
    }

    default PowerState power(ArmDocument document) {
        return PowerState.NONE;
    }

    /** The document that a change is made to, which its planners are given. */
    default ArmDocument adjusted(ArmDocument document, AzureInventory inventory) {
        return document;
    }

    default Emitter emitter(Resource resource) {
        return new Emitter(resource.id(), typeOf(ArmId.of(resource.id())).path(), null);
    }

    /** Whether Azure's guest agent can log its free space. */
    default boolean hasGuestLogs() {
        return false;
    }

    /**
     * What affects the saving of an action that has just been confirmed.
     *
     * @param saved its saved fields, from before the action
     */
    default Cloud.Aftermath aftermath(Intent intent, ArmDocument saved, ArmClient rest, Instant now) {
        return Cloud.Aftermath.NONE;
    }

    /** Empty where Azure gives none of the fields. */
    default String incarnation(ArmDocument document) {
        return identity().stream()
                .filter(pointer -> !document.text(pointer).isEmpty())
                .findFirst()
                // The index and a direct read spell one time differently.
                .map(pointer -> document.time(pointer)
                        .map(time -> time.truncatedTo(ChronoUnit.SECONDS).toString())
                        .orElse(document.text(pointer)))
                .orElse("");
    }
}
