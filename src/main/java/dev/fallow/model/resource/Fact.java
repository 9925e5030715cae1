package dev.fallow.model.resource;

import dev.fallow.model.Words;
import java.util.List;

/** Something that an {@code expr} can ask of a resource, as {@code resource.NAME}. */
public record Fact(String name, Type type, String meaning) {
    public enum Type {
        TEXT,
        INTEGER,
        NUMBER,
        BOOLEAN,
        TEXTS,
        TAGS;

        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    /** The rules read this fact themselves, through {@link Resource#cores}. */
    public static final String CORES = "cores";

    /** The rules read this fact themselves, through {@link Resource#hasGpu}. */
    public static final String GPU = "gpu";

    /** The facts that every kind has. */
    public static final List<Fact> COMMON = List.of(
            text("id", "The cloud's id, in lower case"),
            text("name", "Its name, in lower case"),
            text("kind", "Such as `azure.vm`"),
            text("account", "The account's name in the configuration"),
            text("subscription", "The subscription's id, in lower case"),
            text("group", "The resource group's name, in lower case"),
            text("region", "Such as `westeurope`"),
            new Fact(
                    "tags",
                    Type.TAGS,
                    "Its own tags, and those of its group that it does not set itself. Keys ignore case."),
            flag("locked", "Whether it, or something that contains it, has a lock"),
            new Fact("monthlyCost", Type.NUMBER, "What it costs in a month as it is now"),
            new Fact("ageDays", Type.NUMBER, "Days since it was created, where the cloud says"),
            new Fact(
                    "unchangedDays",
                    Type.NUMBER,
                    "Days since it was last started, stopped, attached or detached, where the cloud says. OCI's volumes lack it."));

    public static Fact text(String name, String meaning) {
        return new Fact(name, Type.TEXT, meaning);
    }

    public static Fact texts(String name, String meaning) {
        return new Fact(name, Type.TEXTS, meaning);
    }

    public static Fact number(String name, String meaning) {
        return new Fact(name, Type.NUMBER, meaning);
    }

    public static Fact integer(String name, String meaning) {
        return new Fact(name, Type.INTEGER, meaning);
    }

    public static Fact flag(String name, String meaning) {
        return new Fact(name, Type.BOOLEAN, meaning);
    }
}
