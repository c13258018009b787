// Choosing and describing the device.
#pragma once

// Fails unless the number is that of the one device.
int device_check(int device);
