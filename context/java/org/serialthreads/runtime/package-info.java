/**
 * What rewritten code is built on. It is public for that code only, and changes with {@link
 * org.serialthreads.runtime.Strand#VERSION}.
 */
package org.serialthreads.runtime;
