package dev.fallow.cloud.azure.client;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.cloud.JsonDocument;
import dev.fallow.cloud.azure.AzureDrivers;
import dev.fallow.model.Times;
import dev.fallow.model.Words;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A resource's JSON, from the index, a direct read or an exported file. */
public record ArmDocument(ArmId id, JsonNode json) implements JsonDocument {
    public static ArmDocument of(JsonNode json) {
        return new ArmDocument(ArmId.of(json.path("id").asText()), json);
    }

    public String name() {
        String given = json.path("id").asText();
        return given.substring(given.lastIndexOf('/') + 1);
    }

    public JsonNode properties() {
        return json.path("properties");
    }

    public boolean is(ArmType.Quirk quirk) {
        return AzureDrivers.typeOf(id).filter(type -> type.is(quirk)).isPresent();
    }

    /** In lower case. */
    public String provisioning() {
        return Words.lower(text("/properties/provisioningState"));
    }

    /** Azure reports success while a snapshot or a disk is still being copied in the background. */
    public boolean isUsable() {
        // An elastic pool has no provisioning state, and an App Service plan may have none.
        boolean ready = provisioning().isEmpty()
                && (text("/properties/state").equals("Ready")
                        || text("/properties/status").equals("Ready"));
        return (ready || provisioning().equals("succeeded")) && !isBeingCopied();
    }

    public boolean isBeingCopied() {
        return properties().path("completionPercent").asDouble(100) < 100;
    }

    /** Container Apps and Synapse write some times with no zone. They are in UTC. */
    @Override
    public Optional<Instant> time(String pointer) {
        return JsonDocument.super.time(pointer).or(() -> Times.parseSince(text(pointer) + "Z"));
    }

    public Optional<Instant> createdAt() {
        return time("/properties/timeCreated")
                .or(() -> time("/properties/createdOn"))
                .or(() -> time("/properties/creationDate"))
                .or(() -> time("/systemData/createdAt"));
    }

    public String region() {
        return Words.lower(text("/location")).replace(" ", "");
    }

    /** Empty when they cannot be read, which includes two spellings of one key that disagree. */
    public Optional<Map<String, String>> tags() {
        return JsonDocument.tags(at(AzureDrivers.typeOf(id).map(ArmType::tagsAt).orElse("/tags")));
    }

    /** The other top-level resources that it points at, wherever in its properties. */
    public Set<String> references() {
        return properties().findValuesAsText("id").stream()
                .flatMap(text -> ArmId.parse(text).stream())
                .map(ArmId::root)
                .filter(root -> !root.equals(id.root()))
                .collect(Collectors.toSet());
    }
}
