/** The parts of one round of OCI's lists: the calls, their cache, the compartment tree, and what the next round keeps. */
package dev.fallow.cloud.oci.listing;
