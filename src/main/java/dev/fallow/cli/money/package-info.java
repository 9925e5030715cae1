/** The commands about costs, budgets, savings and their reports. */
package dev.fallow.cli.money;
