! fluxloop's runtime for Fortran 2018. Compile this file with your program; fluxloop.h says what each
! call does. Texts end in c_null_char, and arrays have the component as their first index.
module fluxloop
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: fluxloop_ok = 0, fluxloop_failed = 1, fluxloop_bad_input = 2

  type, bind(c) :: fluxloop_terminal
    real(c_double) :: current, voltage, magnetic_energy, joule_power, error_estimate
  end type

  interface
    type(c_ptr) function fluxloop_error() bind(c)
      import
    end function

    subroutine fluxloop_free(model) bind(c)
      import
      type(c_ptr), value :: model
    end subroutine

    integer(c_int) function fluxloop_load(path, model) bind(c)
      import
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(out) :: model
    end function

    integer(c_int) function fluxloop_lock(model) bind(c)
      import
      type(c_ptr), value :: model
    end function

    integer(c_int) function fluxloop_unlock(model) bind(c)
      import
      type(c_ptr), value :: model
    end function

    integer(c_int) function fluxloop_save(model, path) bind(c)
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function fluxloop_allow_solver(model, allowed) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_int), value :: allowed
    end function

    integer(c_int) function fluxloop_hand_overs(model, count) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_size_t), intent(out), optional :: count
    end function

    integer(c_int) function fluxloop_set(model, key, value) bind(c)
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: key(*)
      real(c_double), value :: value
    end function

    integer(c_int) function fluxloop_set_yaml(model, key, value) bind(c)
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: key(*)
      character(kind=c_char), intent(in) :: value(*)
    end function

    integer(c_int) function fluxloop_set_waveform(model, count, times, currents) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: count
      real(c_double), intent(in) :: times(*)
      real(c_double), intent(in) :: currents(*)
    end function

    integer(c_int) function fluxloop_times(model, capacity, times, count) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: capacity
      real(c_double), intent(out), optional :: times(*)
      integer(c_size_t), intent(out), optional :: count
    end function

    integer(c_int) function fluxloop_evaluate(model, count, points, capacity, flux, error_estimate) &
        bind(c)
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: count
      real(c_double), intent(in) :: points(*)
      integer(c_size_t), value :: capacity
      real(c_double), intent(out), optional :: flux(*)
      real(c_double), intent(out), optional :: error_estimate
    end function

    integer(c_int) function fluxloop_start(model, count, points, expected_current) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: count
      real(c_double), intent(in) :: points(*)
      real(c_double), value :: expected_current
    end function

    integer(c_int) function fluxloop_step_current(model, duration, current, terminal) bind(c)
      import
      type(c_ptr), value :: model
      real(c_double), value :: duration
      real(c_double), value :: current
      type(fluxloop_terminal), intent(out), optional :: terminal
    end function

    integer(c_int) function fluxloop_step_voltage(model, duration, voltage, terminal) bind(c)
      import
      type(c_ptr), value :: model
      real(c_double), value :: duration
      real(c_double), value :: voltage
      type(fluxloop_terminal), intent(out), optional :: terminal
    end function

    integer(c_int) function fluxloop_set_conductivity(model, region, conductivity) bind(c)
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: region(*)
      real(c_double), value :: conductivity
    end function

    integer(c_int) function fluxloop_flux_density(model, capacity, flux) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: capacity
      real(c_double), intent(out), optional :: flux(*)
    end function

    integer(c_int) function fluxloop_power(model, region, power) bind(c)
      import
      type(c_ptr), value :: model
      character(kind=c_char), intent(in) :: region(*)
      real(c_double), intent(out), optional :: power
    end function

    integer(c_int) function fluxloop_save_state(model, capacity, state, count) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: capacity
      real(c_double), intent(out), optional :: state(*)
      integer(c_size_t), intent(out), optional :: count
    end function

    integer(c_int) function fluxloop_restore_state(model, count, state) bind(c)
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: count
      real(c_double), intent(in) :: state(*)
    end function
  end interface

contains

  ! Why the last call that failed on this thread did so.
  function fluxloop_message() result(message)
    character(len=:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(fluxloop_error(), letters, [huge(0)])
    message = ""
    do while (letters(len(message) + 1) /= c_null_char)
      message = message // letters(len(message) + 1)
    end do
  end function
end module
