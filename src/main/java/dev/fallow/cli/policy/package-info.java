/** The commands that check policies, and show what they would do without changing anything. */
package dev.fallow.cli.policy;
