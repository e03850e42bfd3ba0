/** Save states: copies of a machine's data and suspended threads, in memory and in files. */
package org.serialthreads.state;
