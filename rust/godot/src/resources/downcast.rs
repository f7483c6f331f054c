//! Casting a resource to one of several classes that share a trait.

/// As `Gd::try_dynify`, which panics when two threads call it at once, as they do in a threaded scene load.
macro_rules! try_into_dyn {
    ($resource:expr, $($class:ty),+) => {
        Err($resource)$(.or_else(|resource: Gd<Resource>| {
            resource.try_cast::<$class>().map(|object| object.into_dyn().upcast())
        }))+
    };
}

pub(super) use try_into_dyn;
