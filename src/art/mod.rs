//! Other programs' files.

use serde_json as _;
