/* What must hold between a broker and its suppliers. */
#ifndef WSAG_SIMULATION_BROKERAGE_H
#define WSAG_SIMULATION_BROKERAGE_H

/** Once all is over: suppliers were bound only for the broker's contracts, all parts or none, each
 * job ran once, and both sides have the same sums. */
void brokerage_compare(void);

#endif
