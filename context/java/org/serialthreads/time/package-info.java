/** Runs serial threads in the order of emulated time, each on a clock with its own rate. */
package org.serialthreads.time;
