package dev.fallow.cloud.oci.listing;

import com.fasterxml.jackson.databind.JsonNode;
import dev.fallow.cloud.oci.client.OciClient;
import dev.fallow.cloud.oci.client.OciDocument;
import dev.fallow.cloud.oci.client.OciType;
import dev.fallow.cloud.oci.client.Service;
import dev.fallow.model.CloudFailure;
import dev.fallow.wire.Urls;
import java.util.List;
import java.util.stream.Stream;

/** The calls that list objects, which leave nothing in a cache. */
public record ListCalls(OciClient api) {
    private static final String PAGE = "&limit=100";

    Stream<OciDocument> rows(OciType type, String region, String compartment, String filter) {
        return api
                .list(
                        type.service(),
                        region,
                        type.path() + "?compartmentId=" + Urls.escaped(compartment) + filter + PAGE)
                .stream()
                .map(row -> new OciDocument(type, region, row, null))
                .filter(document -> !document.isGone());
    }

    public List<OciDocument> children(OciDocument parent, OciType type) {
        String path = parent.type().path() + "/" + Urls.escaped(parent.id()) + type.path() + "?compartmentId="
                + Urls.escaped(parent.compartment()) + PAGE;
        return api.list(parent.type().service(), parent.region(), path).stream()
                .map(row -> new OciDocument(type, parent.region(), row, null))
                .toList();
    }

    List<OciDocument> domains(String region) {
        List<JsonNode> rows = api.list(
                Service.IDENTITY,
                region,
                "/availabilityDomains?compartmentId="
                        + Urls.escaped(api.signIn().tenancy()));
        if (rows.isEmpty()) {
            throw new CloudFailure("OCI names none");
        }
        return rows.stream()
                .map(row -> new OciDocument(OciType.COMPARTMENT, region, row, null))
                .toList();
    }
}
