package dev.fallow.policy;

import dev.fallow.model.Truth;
import dev.fallow.model.resource.Located;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * @param source the file and line
 * @param until null if it never expires
 */
public record Exemption(
        String source, Scope scope, @Nullable Instant until, String reason) {
    boolean lastsAsLongAs(Exemption other) {
        return scope.equals(other.scope) && endsNoSoonerThan(other);
    }

    /** Whether it certainly protects the resource for as long as the other might. */
    public boolean replaces(Exemption other, Located resource) {
        return lastsAsLongAs(other) || (scope.reaches(resource) == Truth.TRUE && endsNoSoonerThan(other));
    }

    private boolean endsNoSoonerThan(Exemption other) {
        return until == null || (other.until != null && !until.isBefore(other.until));
    }
}
