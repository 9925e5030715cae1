package dev.fallow.config;

import java.util.Map;

/** Passes settings to Quarkus, which reads them from system properties when it starts. */
public final class QuarkusSettings {
    private QuarkusSettings() {}

    /** Quarkus would expand a dollar and a brace in a value. */
    public static void set(String prefix, Map<String, String> settings) {
        settings.forEach((key, value) -> System.setProperty(prefix + key, value.replace("${", "\\${")));
    }
}
